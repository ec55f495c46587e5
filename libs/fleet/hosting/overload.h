#pragma once

#include <algorithm>
#include <cstdint>

#include "wire/time.h"

namespace reckon {

/// Watches what share of the time a zone server is busy, and gives things up in order: first detail, then newcomers.
class Overload {
 public:
  enum class Level : uint8_t { kNone, kThinning, kRefusing };

  void add_work(Duration work) { work_ += work; }

  /// Moves at most one level a review, so that thinning gets its chance before anyone is refused.
  void review(Time now) {
    if (reviewed_at_ == Time{}) reviewed_at_ = now;
    if (now - reviewed_at_ < kReviewInterval) return;
    busy_ = std::min(to_seconds(work_) / to_seconds(now - reviewed_at_), 1.0);
    work_ = {};
    reviewed_at_ = now;
    if (level_ == Level::kNone) {
      if (busy_ > kThinAbove) level_ = Level::kThinning;
    } else if (level_ == Level::kThinning) {
      if (busy_ > kRefuseAbove) level_ = Level::kRefusing;
      if (busy_ < kRestoreBelow) level_ = Level::kNone;
    } else if (busy_ < kThinAbove) {
      level_ = Level::kThinning;
    }
  }

  [[nodiscard]] Level level() const { return level_; }
  [[nodiscard]] double busy() const { return busy_; }
  /// Far entities are updated once in this many snapshots.
  [[nodiscard]] uint32_t far_interval() const { return 1U << static_cast<unsigned>(level_); }

 private:
  static constexpr Duration kReviewInterval = 1s;
  static constexpr double kRestoreBelow = 0.7;
  static constexpr double kThinAbove = 0.85;
  static constexpr double kRefuseAbove = 0.92;

  Level level_ = Level::kNone;
  double busy_ = 0;
  Duration work_{};
  Time reviewed_at_;
};

}  // namespace reckon
