#include "arena/rules.h"

#include <array>

namespace arena {
namespace {

using reckon::Entity;
using reckon::EntityId;
using reckon::KindId;
using reckon::Post;
using reckon::State;
using reckon::ZoneAccess;

// The posts. The first has the damage, in one byte.
constexpr reckon::MessageType kHurt{1};
constexpr reckon::MessageType kKilled{2};
constexpr reckon::MessageType kPickedUp{3};

constexpr float kRespawnSeconds = 2;
constexpr float kRocketLifeSeconds = 2;
constexpr float kBlastRadiusM = 4;
constexpr float kBlastDamage = 60;
constexpr float kBlastSpeedMps = 14;
constexpr float kBlastSlideSeconds = 0.25F;
constexpr float kPickupReachM = 1.2F;
constexpr float kPickupReturnSeconds = 15;
constexpr float kRapidFireSeconds = 8;
/// No player covers more ground than this in a second, which bounds the search for one that was seen earlier.
constexpr float kFastestMps = 100;

struct Hit {
  float distance_m = 0;
  EntityId player = EntityId::kNone;
};

/// The first living player on a ray, other than `shooter`. `position_of` says where each is taken to stand.
Hit first_hit(ZoneAccess& zone, Vec3 from, Vec3 direction, float range_m, float slack_m, EntityId shooter,
              const auto& position_of) {
  Hit nearest{range_m};
  zone.each_near(from + direction * (range_m / 2), range_m / 2 + kRadiusM + slack_m, [&](const Entity& target) {
    if (target.kind != KindId::kPlayer || target.id == shooter || !target.state.as<Player>().alive()) return;
    const std::optional<Vec3> feet = position_of(target);
    const std::optional<float> distance_m = feet ? ray_hits_player(from, direction, *feet) : std::nullopt;
    if (distance_m && *distance_m < nearest.distance_m) nearest = {*distance_m, target.id};
  });
  return nearest;
}

void run_post(ZoneAccess& zone, const Post& post);

/// One for an entity of this zone is run on the spot, so that a later shot of the same tick finds its target dead.
void deliver(ZoneAccess& zone, const Post& post) {
  if (zone.owns(post.to)) return run_post(zone, post);
  if (post.to != EntityId::kNone) zone.post(post);
}

void hurt(ZoneAccess& zone, EntityId victim, int32_t damage, EntityId attacker) {
  deliver(zone, {victim, attacker, kHurt, std::array{static_cast<uint8_t>(damage)}});
}

/// Only the victim's own zone knows which hit was the last, so each kill has one killer.
void take_damage(ZoneAccess& zone, EntityId victim, int32_t damage, EntityId attacker) {
  bool killed = false;
  zone.edit<Player>(victim, [&](Player& player) {
    if (!player.alive()) return;
    player.health = std::max(player.health - damage, 0);
    killed = !player.alive();
    if (killed) player.respawn_s = kRespawnSeconds;
  });
  if (killed && attacker != victim) deliver(zone, {attacker, victim, kKilled});
}

void explode(ZoneAccess& zone, Vec3 centre, EntityId attacker) {
  zone.each_near(centre, kBlastRadiusM, [&](const Entity& target) {
    if (target.kind != KindId::kPlayer || !target.state.as<Player>().alive()) return;
    const Vec3 away = target.state.as<Player>().position + kChest - centre;
    const float force = 1 - length(away) / kBlastRadiusM;
    // each_near() ignores height, so that may be NaN.
    if (!(force > 0)) return;
    zone.edit<Player>(target.id, [&](Player& player) {
      player.velocity += normalised(away) * (kBlastSpeedMps * force);
      player.slide_s = kBlastSlideSeconds;
    });
    hurt(zone, target.id, static_cast<int32_t>(kBlastDamage * force), attacker);
  });
}

void set_rapid_fire(ZoneAccess& zone, EntityId id, bool on) {
  zone.edit<Player>(id, [&](Player& player) {
    player.rapid_fire = on;
    player.rapid_fire_s = on ? kRapidFireSeconds : 0;
  });
  zone.set_cooldown(id, kRifleGroup, std::chrono::milliseconds(on ? kRifleCooldownMs / 2 : kRifleCooldownMs));
}

void run_post(ZoneAccess& zone, const Post& post) {
  if (post.type == kHurt) take_damage(zone, post.to, post.bytes[0], post.from);
  if (post.type == kKilled) zone.edit<Player>(post.to, [](Player& player) { ++player.score; });
  if (post.type == kPickedUp) set_rapid_fire(zone, post.to, true);
}

void offer(ZoneAccess& zone, const Entity& entity) {
  auto pickup = entity.state.as<Pickup>();
  pickup.returns_in_s = std::max(pickup.returns_in_s - zone.world().tick_seconds, 0.0F);
  pickup.available = pickup.returns_in_s == 0;
  zone.each_near(pickup.position, kPickupReachM, [&](const Entity& taker) {
    if (!pickup.available || taker.kind != KindId::kPlayer || !taker.state.as<Player>().alive()) return;
    deliver(zone, {taker.id, entity.id, kPickedUp});
    pickup = {pickup.position, false, kPickupReturnSeconds};
  });
  zone.set(entity.id, State::of(pickup));
}

}  // namespace

Vec3 ArenaRules::free_spot(ZoneAccess& zone) const {
  Vec3 spot = zone.random().point_in(zone.area(), 1);
  Vec3 velocity;
  game_.map().keep_out(spot, velocity, zone.world().bounds);
  return spot;
}

void ArenaRules::on_start(ZoneAccess& zone) const {
  for (int i = 0; i < game_.pickups(); ++i) zone.spawn(kPickup, State::of(Pickup{free_spot(zone)}), EntityId::kNone);
}

State ArenaRules::on_join(ZoneAccess& zone, const reckon::PlayerInfo& /*player*/) const {
  return State::of(Player{.position = free_spot(zone)});
}

void ArenaRules::on_tick(ZoneAccess& zone) const {
  zone.each(kRocket, [&](const Entity& rocket) { fly(zone, rocket); });
  zone.each(kPickup, [&](const Entity& pickup) { offer(zone, pickup); });
  zone.each(KindId::kPlayer, [&](const Entity& player) { run_timers(zone, player); });
  if (zone.in_match()) end_match_if_decided(zone);
}

void ArenaRules::on_post(ZoneAccess& zone, const Post& post) const { run_post(zone, post); }

// If the addressee is still to be seen, its server is of release 1.0.0, and takes only edits.
void ArenaRules::on_returned(ZoneAccess& zone, const Post& post) const { run_post(zone, post); }

void ArenaRules::end_match_if_decided(ZoneAccess& zone) const {
  bool decided = zone.world().seconds_between(zone.started(), zone.tick()) >= game_.match_seconds();
  zone.each(KindId::kPlayer,
            [&](const Entity& player) { decided = decided || player.state.as<Player>().score >= game_.score_limit(); });
  if (!decided) return;
  std::string scores;
  zone.each(KindId::kPlayer, [&](const Entity& entity) {
    const reckon::PlayerInfo player = *zone.player(entity.id);
    // Names have no control characters, so a TOML string is a JSON one too.
    const std::string line = R"({"player":)" + reckon::to_text(std::string(player.name)) + R"(,"team":)" +
                             std::to_string(player.team) + R"(,"score":)" +
                             std::to_string(entity.state.as<Player>().score) + "}";
    if (scores.size() + line.size() < ZoneAccess::kMaxMessageBytes - 16) scores += (scores.empty() ? "" : ",") + line;
  });
  zone.end_match(R"({"scores":[)" + scores + "]}");
}

void ArenaRules::on_command(ZoneAccess& zone, const reckon::CommandContext& context) const {
  if (context.command.id != kFireRifle) return;
  const Vec3 eye = context.origin + kEye;
  const Vec3 line = direction(zone.find(context.player)->state.as<Player>().aim);
  const Hit hit = first_hit(zone, eye, line, game_.map().clear_distance(eye, line, kRifleRangeM),
                            kFastestMps * context.rewind_seconds, context.player,
                            [&](const Entity& target) { return context.seen_position(target.id); });
  zone.edit<Player>(context.player, [&](Player& player) {
    ++player.shots;
    player.hits += hit.player == EntityId::kNone ? 0 : 1;
  });
  hurt(zone, hit.player, game_.rifle_damage(), context.player);
}

void ArenaRules::fly(ZoneAccess& zone, const Entity& entity) const {
  auto rocket = entity.state.as<Rocket>();
  const float dt = zone.world().tick_seconds;
  // It spends the tick of its launch at the barrel, where the client that fired it first drew it.
  const float step_m = rocket.flown_s == 0 ? 0 : kRocketSpeedMps * dt;
  const Vec3 line = normalised(rocket.velocity);
  const Hit hit =
      first_hit(zone, rocket.position, line, game_.map().clear_distance(rocket.position, line, step_m), 0, entity.owner,
                [](const Entity& target) { return std::optional(target.state.as<Player>().position); });
  rocket.position += line * hit.distance_m;
  rocket.flown_s += dt;
  if (hit.distance_m < step_m || rocket.flown_s > kRocketLifeSeconds ||
      !zone.world().bounds.contains(rocket.position)) {
    explode(zone, rocket.position, entity.owner);
    zone.despawn(entity.id);
  } else {
    zone.set(entity.id, State::of(rocket));
  }
}

void ArenaRules::run_timers(ZoneAccess& zone, const Entity& entity) const {
  auto player = entity.state.as<Player>();
  if (player.alive() && !player.rapid_fire) return;
  const float dt = zone.world().tick_seconds;
  player.rapid_fire_s = std::max(player.rapid_fire_s - dt, 0.0F);
  player.respawn_s = std::max(player.respawn_s - dt, 0.0F);
  const bool respawns = !player.alive() && player.respawn_s == 0;
  if (respawns) player.health = kFullHealth;
  zone.set(entity.id, State::of(player));
  if (respawns) zone.teleport(entity.id, free_spot(zone));
  if (player.rapid_fire && (respawns || player.rapid_fire_s == 0)) set_rapid_fire(zone, entity.id, false);
}

}  // namespace arena
