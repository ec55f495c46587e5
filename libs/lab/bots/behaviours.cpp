#include "lab/bots/behaviours.h"

#include "lab/bots/track_follower.h"
#include "text/units.h"

namespace reckon {
namespace {

constexpr float kRunMps = 8;
constexpr float kEdgeMarginM = 1.5F;

class Idle : public Behaviour {
 public:
  Input think(BotSenses& bot) override { return bot.steer({}, {}); }
};

/// Runs in curves that tighten and relax, and turns away from the edge.
class Wander : public Behaviour {
 public:
  Input think(BotSenses& bot) override {
    const World world = bot.world();
    if (!yaw_) yaw_ = bot.random().between(-180, 180);
    if (bot.random().chance(world.tick_seconds / 0.7)) turn_per_s_ = bot.random().between(-120, 120);
    if (!world.bounds.contains(bot.position() + direction({*yaw_, 0}) * 3, kEdgeMarginM)) {
      const float inward = aim_along(world.bounds.centre() - bot.position()).yaw;
      turn_per_s_ = std::clamp(wrap_degrees(inward - *yaw_) * 4, -300.0F, 300.0F);
    }
    yaw_ = wrap_degrees(*yaw_ + turn_per_s_ * world.tick_seconds);
    return bot.steer(direction({*yaw_, 0}) * kRunMps, {*yaw_, 0});
  }

 private:
  std::optional<float> yaw_;
  float turn_per_s_ = 0;
};

/// Runs straight for a few seconds, then picks another way.
class Straight : public Behaviour {
 public:
  Input think(BotSenses& bot) override {
    const World world = bot.world();
    seconds_left_ -= world.tick_seconds;
    if (seconds_left_ <= 0) {
      const Vec3 way = on_ground(bot.random().point_in(world.bounds, kEdgeMarginM) - bot.position());
      heading_ = normalised(way);
      seconds_left_ = std::min(bot.random().between(2, 6), length(way) / kRunMps);
    }
    return bot.steer(heading_ * kRunMps, aim_along(heading_));
  }

 private:
  Vec3 heading_;
  float seconds_left_ = 0;
};

/// Faces one way, and dodges from side to side.
class Strafe : public Behaviour {
 public:
  Input think(BotSenses& bot) override {
    if (!home_) {
      home_ = bot.position();
      yaw_ = aim_along(bot.world().bounds.centre() - *home_).yaw;
    }
    const Vec3 side = direction({yaw_ + 90, 0});
    seconds_left_ -= bot.world().tick_seconds;
    if (seconds_left_ <= 0) {
      way_ = -way_;
      const bool homeward = dot(*home_ - bot.position(), side) * way_ > 0;
      seconds_left_ = bot.random().between(0.25F, homeward ? 0.8F : 0.5F);
    }
    return bot.steer(side * (way_ * kRunMps), {yaw_, 0});
  }

 private:
  std::optional<Vec3> home_;
  float yaw_ = 0;
  float way_ = 1;
  float seconds_left_ = 0;
};

template <class T>
std::unique_ptr<Behaviour> make() {
  return std::make_unique<T>();
}

constexpr std::array<NamedBehaviour, 4> kOwn = {
    {{"wander", make<Wander>}, {"straight", make<Straight>}, {"strafe", make<Strafe>}, {"idle", make<Idle>}}};

}  // namespace

Result<Casting> Casting::named(const ServerGame& game, const std::vector<std::string>& names) {
  std::vector<Role> known;
  known.reserve(kOwn.size() + game.behaviours.size());
  for (const NamedBehaviour& own : kOwn) known.push_back({own, false});
  Casting casting;
  if (names.empty()) casting.roles_ = known;
  for (const NamedBehaviour& games : game.behaviours) known.push_back({games, true});

  for (const std::string& name : names) {
    const auto role = std::ranges::find_if(known, [&](const Role& each) { return each.behaviour.name == name; });
    if (role == known.end()) {
      std::string listed;
      for (const Role& each : known) (listed += listed.empty() ? "" : ", ") += each.behaviour.name;
      return Error{quote(name) + " is not one of " + listed};
    }
    casting.roles_.push_back(*role);
  }
  return casting;
}

Casting Casting::following(Tracks tracks) {
  Casting casting;
  casting.tracks_ = std::make_shared<const Tracks>(std::move(tracks));
  return casting;
}

Casting::Part Casting::part_for(size_t bot, Measurements& measurements) const {
  if (tracks_) return {std::make_unique<TrackFollower>(*tracks_, measurements), false};
  const Role& role = roles_[bot % roles_.size()];
  return {role.behaviour.create(), role.looks_around};
}

}  // namespace reckon
