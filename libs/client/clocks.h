// A client keeps two clocks in the zone's time: one ahead, for its inputs, and one behind, for drawing the others.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "protocol/model/tick_rate.h"
#include "wire/time.h"

namespace reckon {

/// The local clock plus an offset that is eased towards its target, so that time does not stutter.
class SlewedClock {
 public:
  void steer(Duration target_offset, Time local);
  [[nodiscard]] Time at(Time local) const { return local + offset_; }

 private:
  Duration offset_{};
  std::optional<Time> steered_at_;
};

/// Runs far enough ahead that an input sent at its tick reaches the zone before that tick runs.
class InputClock {
 public:
  /// A tick may wait this long for the frame that runs it, and its input still be in time.
  static Duration frame_margin(const TickRate& rate) { return rate.period() * 3 / 4; }

  /// From a snapshot that left at `zone_time`, and the round trip that it measured. The way down cancels out, so a
  /// snapshot that was read late does no harm.
  void add_sample(Time zone_time, Time arrived, Duration rtt);
  void update(Time local, const TickRate& rate, bool look_ahead);

  [[nodiscard]] bool ready() const { return count_ > 0; }
  [[nodiscard]] Time at(Time local) const { return clock_.at(local); }
  /// The best estimate of the zone's own clock.
  [[nodiscard]] Time zone_time(Time local) const { return local + zone_offset_; }

 private:
  struct Sample {
    /// Added to the time that a packet is sent, it gives the zone's time when that packet arrives.
    Duration offset{};
    Duration rtt{};
    Time taken;
  };

  std::array<Sample, 16> samples_{};
  size_t count_ = 0;
  Duration arrival_offset_{};
  Duration zone_offset_{};
  SlewedClock clock_;
};

/// Runs behind the newest snapshot by a delay that follows jitter and loss.
class ViewClock {
 public:
  void add_sample(Time tick_time, Time arrived);
  void update(Time local, const TickRate& rate, bool lossy);

  [[nodiscard]] Time at(Time local) const { return clock_.at(local); }

 private:
  /// The offsets of the quickest snapshots of this second and of the one before.
  std::array<Duration, 2> quickest_{};
  std::optional<Time> second_started_;
  Duration mean_lateness_{};
  SlewedClock clock_;
};

}  // namespace reckon
