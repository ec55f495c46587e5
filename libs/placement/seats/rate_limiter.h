#pragma once

#include <string>
#include <unordered_map>

#include "wire/time.h"

namespace reckon {

/// An allowance for each caller, which refills steadily and can be saved up for a burst.
class RateLimiter {
 public:
  static constexpr Duration kBurst = 10s;
  /// While this many have used some of their allowance, other callers are turned away.
  static constexpr size_t kMaxCallers = 200'000;

  /// Takes `count` from the allowance of a caller that may average `per_second`. False if there is not that much.
  bool allow(const std::string& caller, double per_second, int count, Time now) {
    if (now >= next_sweep_) {
      std::erase_if(full_at_, [&](const auto& entry) { return entry.second <= now; });
      next_sweep_ = now + 1s;
    }
    if (full_at_.size() >= kMaxCallers && !full_at_.contains(caller)) return false;
    Time& full_at = full_at_.try_emplace(caller, now).first->second;
    const Time after = std::max(full_at, now) + from_seconds(count / per_second);
    // A full allowance covers any one call, or a slow rate would never let a party in.
    if (after - now > kBurst && full_at > now) return false;
    full_at = after;
    return true;
  }

 private:
  /// When each allowance will have refilled.
  std::unordered_map<std::string, Time> full_at_;
  Time next_sweep_;
};

}  // namespace reckon
