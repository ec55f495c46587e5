#include "arena/game.h"

namespace arena {
namespace {

using namespace std::chrono_literals;
using reckon::Audience;
using reckon::Range;

constexpr float kAccelerationMps2 = 100;
constexpr float kGravityMps2 = 20;
constexpr float kJumpSpeedMps = 7;
constexpr float kDashSpeedMps = 22;
constexpr float kDashSeconds = 0.2F;

constexpr Range kHeight{0, 15, 1.0 / 32};
constexpr Range kShare{-1, 1, 1.0 / 255};
constexpr Range kSeconds{0, 60, 0.01};
constexpr Range kCount{0, 1'000'000'000};

}  // namespace

Arena::Arena(reckon::SettingsReader& settings)
    : map_(settings.choice("map", {"open", "pillars"}) == "pillars"),
      max_speed_mps_(static_cast<float>(settings.number("max_speed_mps", 25, 1, 100))),
      pickups_(settings.integer("pickups", 8, 0, 1000)),
      rifle_damage_(settings.integer("rifle_damage", 20, 0, kFullHealth)),
      score_limit_(settings.integer("score_limit", 20, 1, 4095)),
      match_seconds_(static_cast<float>(settings.number("match_seconds", 600, 1, 86400))) {}

void Arena::declare(reckon::Schema& schema) const {
  schema.input<Controls>()
      .move(1, "move_x", &Controls::move_x, kShare)
      .move(2, "move_y", &Controls::move_y, kShare)
      .aim(3, &Controls::aim, 0.1)
      .action(4, "jump", &Controls::jump);

  schema.player<Player>()
      .position(1, &Player::position, kHeight)
      .velocity(2, &Player::velocity, std::max(max_speed_mps_, 31.0F))
      .aim(3, &Player::aim, 1)
      .number(4, "slide_s", &Player::slide_s, kSeconds, Audience::kOwner)
      .integer(5, "health", &Player::health, {0, kFullHealth})
      .integer(6, "score", &Player::score, {0, 4095})
      .integer(7, "shots", &Player::shots, kCount, Audience::kZone)
      .integer(8, "hits", &Player::hits, kCount, Audience::kOwner)
      .flag(9, "rapid_fire", &Player::rapid_fire)
      .number(10, "respawn_s", &Player::respawn_s, kSeconds, Audience::kZone)
      .number(11, "rapid_fire_s", &Player::rapid_fire_s, kSeconds, Audience::kZone);

  schema.kind<Rocket>(kRocket, "rocket")
      .position(1, &Rocket::position, kHeight)
      .velocity(2, &Rocket::velocity, kRocketSpeedMps)
      .number(3, "flown_s", &Rocket::flown_s, kSeconds, Audience::kZone)
      .tolerance(0.15F, 15)
      .priority(2);

  schema.kind<Pickup>(kPickup, "pickup")
      .position(1, &Pickup::position, kHeight)
      .flag(2, "available", &Pickup::available)
      .number(3, "returns_in_s", &Pickup::returns_in_s, kSeconds, Audience::kZone);

  schema.cooldown(kRifleGroup, std::chrono::milliseconds(kRifleCooldownMs));
  schema.cooldown(kRocketGroup, 1500ms);
  schema.cooldown(kDashGroup, 2000ms);
  schema.command(kFireRifle, "rifle", kRifleGroup);
  schema.command(kFireRocket, "rocket", kRocketGroup);
  schema.command(kDash, "dash", kDashGroup);
}

Player Arena::step(Player player, const Controls& input, reckon::Tick /*tick*/, const reckon::World& world) const {
  const float dt = world.tick_seconds;
  player.aim = input.aim;
  if (player.slide_s > 0) {
    player.slide_s = std::max(player.slide_s - dt, 0.0F);
  } else {
    const Vec3 wished =
        player.alive() ? reckon::clamp_length({input.move_x, input.move_y, 0}, 1) * max_speed_mps_ : Vec3{};
    player.velocity += clamp_length(wished - on_ground(player.velocity), kAccelerationMps2 * dt);
  }

  const bool grounded = player.position.z <= 0 && player.velocity.z <= 0;
  if (!grounded) {
    player.velocity.z -= kGravityMps2 * dt;
  } else if (input.jump && player.alive()) {
    player.velocity.z = kJumpSpeedMps;
  }
  player.position += player.velocity * dt;
  if (player.position.z <= 0) player.position.z = player.velocity.z = 0;
  map_.keep_out(player.position, player.velocity, world.bounds);
  return player;
}

Controls Arena::steer(const Player& /*player*/, Vec3 wished_velocity, Aim aim) const {
  const Vec3 move = clamp_length(on_ground(wished_velocity) * (1 / max_speed_mps_), 1);
  return {move.x, move.y, aim, wished_velocity.z > 0};
}

Player Arena::act(Player player, reckon::Command command) const {
  if (command.id != kDash) return player;
  const Vec3 running = normalised(on_ground(player.velocity));
  const Vec3 heading = running == Vec3{} ? reckon::direction({player.aim.yaw, 0}) : running;
  player.velocity = heading * kDashSpeedMps + Vec3{0, 0, player.velocity.z};
  player.slide_s = kDashSeconds;
  return player;
}

std::optional<reckon::Projectile> Arena::launch(const Player& player, reckon::Command command) const {
  if (command.id != kFireRocket) return std::nullopt;
  return reckon::Projectile{kRocket,
                            reckon::State::of(Rocket{player.position + kEye, direction(player.aim) * kRocketSpeedMps})};
}

reckon::GameDefinition definition() { return reckon::define_game<Arena>("arena", 1); }

}  // namespace arena
