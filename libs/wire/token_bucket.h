#pragma once

#include <algorithm>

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

}  // namespace reckon
