#pragma once

#include <fmt/format.h>

#include <atomic>
#include <memory>
#include <optional>

#include "placement/refusal.h"

namespace reckon {

/// Each stream takes a thread, so each kind has a share of them, and the rest are left for short calls.
class StreamLimit {
 public:
  explicit StreamLimit(int most) : most_(most) {}

  /// Runs `work`, unless as many as are allowed are running.
  std::optional<Refusal> within(const auto& work) {
    const auto leave = [](std::atomic<int>* open) { --*open; };
    const std::unique_ptr<std::atomic<int>, decltype(leave)> place(&open_, leave);
    if (++open_ <= most_) return work();
    return Refusal{Refusal::Code::kFull, fmt::format("too many streams of this kind: a replica serves {}", most_)};
  }

 private:
  const int most_;
  std::atomic<int> open_ = 0;
};

}  // namespace reckon
