#include "arena/fighter.h"

namespace arena {
namespace {

using reckon::DrawnEntity;

constexpr float kRunMps = 8;
constexpr float kPreferredRangeM = 12;
constexpr float kTurnDegreesPerSecond = 540;
constexpr float kSafeRocketRangeM = 6;

const DrawnEntity* nearest(std::span<const DrawnEntity> others, Vec3 self, const auto& wanted) {
  const DrawnEntity* best = nullptr;
  for (const DrawnEntity& other : others) {
    if (wanted(other) && (best == nullptr || distance(other.position, self) < distance(best->position, self))) {
      best = &other;
    }
  }
  return best;
}

/// True about once in that many seconds.
bool every(reckon::BotSenses& bot, float seconds) { return bot.random().chance(bot.world().tick_seconds / seconds); }

Aim turn_towards(Aim from, Aim to, float tick_seconds) {
  const float turn = turn_between(from, to);
  const float most = kTurnDegreesPerSecond * tick_seconds;
  return turn <= most ? to : lerp(from, to, most / turn);
}

}  // namespace

reckon::Input Fighter::think(reckon::BotSenses& bot) {
  const Vec3 self = bot.position();
  const Map& map = static_cast<const Arena&>(bot.game()).map();
  const std::span<const DrawnEntity> others = bot.others();
  const DrawnEntity* enemy = nearest(others, self, [&](const DrawnEntity& other) {
    if (other.kind != reckon::KindId::kPlayer || !other.state->as<Player>().alive()) return false;
    const float range = distance(other.position, self);
    return range < kRifleRangeM && map.clear_distance(self + kEye, normalised(other.position - self), range) >= range;
  });
  if (enemy != nullptr) {
    const Vec3 velocity = engage(bot, *enemy);
    return bot.steer(velocity, aim_);
  }

  const DrawnEntity* pickup = nearest(others, self, [](const DrawnEntity& other) {
    return other.kind == kPickup && other.state->as<Pickup>().available;
  });
  if (!waypoint_ || distance(*waypoint_, self) < 2 || every(bot, 8)) {
    waypoint_ = bot.random().point_in(bot.world().bounds, 1);
  }
  const Vec3 heading = normalised(on_ground((pickup != nullptr ? pickup->position : *waypoint_) - self));
  aim_ = turn_towards(aim_, aim_along(heading), bot.world().tick_seconds);
  return bot.steer(heading * kRunMps, aim_);
}

Vec3 Fighter::engage(reckon::BotSenses& bot, const DrawnEntity& enemy) {
  const float dt = bot.world().tick_seconds;
  // The shot leaves from where this tick's step will have taken it.
  const Vec3 eye = bot.position() + bot.self().as<Player>().velocity * dt + kEye;
  const Vec3 line = enemy.position + kChest - eye;
  const Aim wanted = aim_along(line);
  aim_ = turn_towards(aim_, wanted, dt);
  if (aim_ == wanted) {
    bot.command({kFireRifle});
    if (length(line) > kSafeRocketRangeM && every(bot, 2)) bot.command({kFireRocket});
  }
  if (every(bot, 5)) bot.command({kDash});
  if (every(bot, 1.5F)) circling_ = -circling_;

  const Vec3 towards = normalised(on_ground(line));
  const float closing = std::clamp((length(line) - kPreferredRangeM) / kPreferredRangeM, -1.0F, 1.0F);
  const Vec3 run = normalised(towards * closing + Vec3{-towards.y, towards.x, 0} * circling_) * kRunMps;
  return run + Vec3{0, 0, every(bot, 6) ? 1.0F : 0.0F};
}

}  // namespace arena
