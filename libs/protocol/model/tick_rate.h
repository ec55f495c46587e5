#pragma once

#include <algorithm>

#include "reckon/ids.h"
#include "wire/time.h"

namespace reckon {

/// Beyond the year 2100 at the highest rate. Ticks read from outside are held below it, so sums cannot overflow.
inline constexpr Tick kLastTick{int64_t{1} << 39};
constexpr bool is_sound(Tick tick) { return tick >= Tick{} && tick <= kLastTick; }
constexpr Tick sound_tick(int64_t count) { return std::clamp(Tick{count}, Tick{}, kLastTick); }

/// Converts between ticks and the zone's clock. Each tick's time is worked out afresh, so rounding never adds up.
class TickRate {
 public:
  explicit TickRate(int hz = 30) : hz_(hz) {}

  [[nodiscard]] Time time_of(Tick tick) const {
    const std::chrono::seconds whole(std::min(tick.count / hz_, kLastSecond));
    return Time{whole + Duration((tick.count % hz_ * kSecond + hz_ - 1) / hz_)};
  }

  /// The newest tick that is due at `time`.
  [[nodiscard]] Tick tick_at(Time time) const {
    const int64_t ns = time.time_since_epoch().count();
    return {ns / kSecond * hz_ + ns % kSecond * hz_ / kSecond};
  }

  /// Rounded to the nearest.
  [[nodiscard]] int64_t ticks(Duration duration) const { return (duration.count() * hz_ + kSecond / 2) / kSecond; }
  [[nodiscard]] Duration period() const { return Duration(kSecond / hz_); }
  [[nodiscard]] float seconds() const { return 1.0F / static_cast<float>(hz_); }
  [[nodiscard]] int hz() const { return hz_; }

 private:
  static constexpr int64_t kSecond = 1'000'000'000;
  /// At a low rate, kLastTick is more nanoseconds away than 64 bits can count.
  static constexpr int64_t kLastSecond = int64_t{1} << 32;
  int hz_;
};

/// A point between two ticks.
struct Moment {
  Tick tick;
  float fraction = 0;

  static Moment at(Time time, const TickRate& rate) {
    const Tick tick = rate.tick_at(time);
    return {tick, static_cast<float>(to_seconds(time - rate.time_of(tick)) * rate.hz())};
  }
};

}  // namespace reckon
