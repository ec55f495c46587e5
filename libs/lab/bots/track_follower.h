#pragma once

#include "lab/bots/tracks.h"
#include "lab/figures/measurements.h"
#include "reckon/bot.h"

namespace reckon {

/// Plays recorded tracks one after another, through the game's ordinary inputs. Each is turned so as to stay inside.
class TrackFollower : public Behaviour {
 public:
  TrackFollower(const Tracks& tracks, Measurements& measurements) : tracks_(tracks), measurements_(measurements) {}

  Input think(BotSenses& bot) override;

 private:
  void begin(BotSenses& bot);
  /// Lays the rest of the track down from the present target, at whichever of a few angles stays inside the longest.
  void turn(BotSenses& bot);
  [[nodiscard]] Vec3 laid(Vec3 recorded) const;
  [[nodiscard]] const Track& track() const { return tracks_[track_]; }
  void measure(Vec3 position, Vec3 recorded_velocity, float dt);

  const Tracks& tracks_;
  Measurements& measurements_;
  bool begun_ = false;
  size_t track_ = 0;
  double seconds_ = 0;
  size_t cursor_ = 0;
  /// Where the recording has the bot now.
  Vec3 target_;
  Vec3 recorded_pivot_;
  Vec3 pivot_;
  float yaw_ = 0;
  Vec3 x_axis_;

  int ticks_since_turn_ = 0;
  Vec3 previous_position_;
  Vec3 previous_velocity_;
  Vec3 previous_recorded_velocity_;
};

}  // namespace reckon
