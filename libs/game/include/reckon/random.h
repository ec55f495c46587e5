#pragma once

#include <cstdint>

#include "reckon/math.h"

namespace reckon {

/// SplitMix64. One seed gives one sequence on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t word = state_ += 0x9E3779B97F4A7C15;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
    return word ^ (word >> 31);
  }

  /// In [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  float between(float low, float high) { return low + (high - low) * static_cast<float>(unit()); }
  /// Zero if `limit` is.
  uint64_t below(uint64_t limit) { return next() % std::max<uint64_t>(limit, 1); }
  bool chance(double probability) { return unit() < probability; }

  Vec3 point_in(const Bounds& bounds, float margin = 0) {
    return {between(bounds.min.x + margin, bounds.max.x - margin),
            between(bounds.min.y + margin, bounds.max.y - margin), 0};
  }

  /// The seed of one that goes on from here.
  [[nodiscard]] uint64_t state() const { return state_; }

 private:
  uint64_t state_;
};

}  // namespace reckon
