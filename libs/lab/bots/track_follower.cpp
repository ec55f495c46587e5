#include "lab/bots/track_follower.h"

namespace reckon {
namespace {

constexpr float kTrackMarginM = 0.75F;
constexpr int kAnglesTried = 16;
constexpr double kLookAheadSeconds = 20;
/// Farther from the track than this, the bot was pushed or put back, and the track is laid down anew.
constexpr float kLostM = 4;
/// A gap is closed over this long. Any quicker, and the game's limit on acceleration makes it overshoot.
constexpr float kCatchUpSeconds = 1.0F / 15;

}  // namespace

Input TrackFollower::think(BotSenses& bot) {
  const World world = bot.world();
  const float dt = world.tick_seconds;
  const Vec3 position = on_ground(bot.position());
  if (!std::exchange(begun_, true)) begin(bot);
  measurements_.track_error_m.add(distance(position, target_));
  if (distance(position, target_) > kLostM) {
    target_ = position;
    turn(bot);
  }
  if (seconds_ + dt > track().seconds()) {
    track_ = (track_ + 1) % tracks_.size();
    seconds_ = 0;
    turn(bot);
  }
  Track::Sample next = track().at(seconds_ + dt, cursor_);
  if (!world.bounds.contains(laid(next.position), kTrackMarginM)) turn(bot);

  const Vec3 gap = target_ - position;
  const Vec3 velocity = (laid(next.position) - target_) * (1 / dt);
  measure(position, velocity, dt);
  target_ = laid(next.position);
  seconds_ += dt;
  return bot.steer(velocity + gap * (1 / std::max(kCatchUpSeconds, dt)),
                   {wrap_degrees(next.aim.yaw + yaw_), next.aim.pitch});
}

// Every recorded moment is as likely a start as any other.
void TrackFollower::begin(BotSenses& bot) {
  double total = 0;
  for (const Track& each : tracks_) total += each.seconds();
  for (seconds_ = bot.random().unit() * total; seconds_ > track().seconds() && track_ + 1 < tracks_.size(); ++track_) {
    seconds_ -= track().seconds();
  }
  target_ = on_ground(bot.position());
  turn(bot);
}

void TrackFollower::turn(BotSenses& bot) {
  const Bounds bounds = bot.world().bounds;
  const float margin = kTrackMarginM * 1.01F;
  pivot_ = target_ = {std::clamp(target_.x, bounds.min.x + margin, bounds.max.x - margin),
                      std::clamp(target_.y, bounds.min.y + margin, bounds.max.y - margin), 0};
  recorded_pivot_ = track().at(seconds_, cursor_).position;
  const std::vector<Track::Sample>& samples = track().samples;
  const auto from = std::ranges::upper_bound(samples, seconds_, {}, &Track::Sample::seconds);
  const auto to = std::ranges::upper_bound(samples, seconds_ + kLookAheadSeconds, {}, &Track::Sample::seconds);

  float best_yaw = 0;
  ptrdiff_t longest = -1;
  for (int attempt = 0; attempt < kAnglesTried && longest < to - from; ++attempt) {
    const float yaw = bot.random().between(-180, 180);
    x_axis_ = direction({yaw, 0});
    const auto outside = [&](const Track::Sample& s) { return !bounds.contains(laid(s.position), kTrackMarginM); };
    if (const ptrdiff_t inside = std::find_if(from, to, outside) - from; inside > longest) {
      longest = inside;
      best_yaw = yaw;
    }
  }
  yaw_ = best_yaw;
  x_axis_ = direction({yaw_, 0});
  ticks_since_turn_ = 0;
}

Vec3 TrackFollower::laid(Vec3 recorded) const {
  const Vec3 offset = recorded - recorded_pivot_;
  return pivot_ + x_axis_ * offset.x + Vec3{-x_axis_.y, x_axis_.x, 0} * offset.y;
}

void TrackFollower::measure(Vec3 position, Vec3 recorded_velocity, float dt) {
  const Vec3 velocity = (position - std::exchange(previous_position_, position)) * (1 / dt);
  // The change of direction at a joint is ours, not the player's, so it is left out on both sides.
  if (++ticks_since_turn_ > 2) {
    measurements_.bot_acceleration_mps2.add(distance(velocity, previous_velocity_) / dt);
    measurements_.track_acceleration_mps2.add(distance(recorded_velocity, previous_recorded_velocity_) / dt);
  }
  previous_velocity_ = velocity;
  previous_recorded_velocity_ = recorded_velocity;
}

}  // namespace reckon
