#pragma once

#include "wire/time.h"

namespace reckon {

/// Smoothed round-trip time and its mean deviation, with the gains of RFC 6298.
class RttEstimate {
 public:
  void add(Duration sample) {
    latest_ = sample;
    if (!known_) smoothed_ = sample;
    known_ = true;
    jitter_ += (std::chrono::abs(sample - smoothed_) - jitter_) / 4;
    smoothed_ += (sample - smoothed_) / 8;
  }

  [[nodiscard]] bool known() const { return known_; }
  [[nodiscard]] Duration latest() const { return latest_; }
  [[nodiscard]] Duration smoothed() const { return smoothed_; }
  [[nodiscard]] Duration jitter() const { return jitter_; }
  /// A round trip that few will exceed.
  [[nodiscard]] Duration pessimistic() const { return smoothed_ + 3 * jitter_; }

 private:
  bool known_ = false;
  Duration latest_{};
  Duration smoothed_ = 200ms;
  Duration jitter_{};
};

}  // namespace reckon
