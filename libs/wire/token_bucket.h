#pragma once

#include <algorithm>
#include <utility>

#include "wire/time.h"

namespace reckon {

/// An allowance that refills up to a limit, and starts full.
class TokenBucket {
 public:
  explicit TokenBucket(double capacity) : capacity_(capacity), level_(capacity) {}

  void refill(double amount) { level_ = std::min(capacity_, level_ + amount); }

  /// Takes all of `amount` or none of it.
  bool take(double amount = 1) {
    if (amount > level_) return false;
    level_ -= amount;
    return true;
  }

  [[nodiscard]] double level() const { return level_; }

 private:
  double capacity_;
  double level_;
};

/// A bucket that refills by the clock.
class RateLimit {
 public:
  RateLimit(double per_second, double burst) : per_second_(per_second), bucket_(burst) {}

  bool take(Time now) {
    if (now > refilled_) bucket_.refill(per_second_ * to_seconds(now - std::exchange(refilled_, now)));
    return bucket_.take();
  }

 private:
  double per_second_;
  TokenBucket bucket_;
  Time refilled_;
};

}  // namespace reckon
