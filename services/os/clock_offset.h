#pragma once

#include <optional>

#include "wire/time.h"

namespace reckon {

/// How far another clock is ahead of ours, from questions and their answers. Each exchange bounds it on both sides,
/// however long and uneven the trips were, and the bounds of all that agree are kept.
class ClockOffset {
 public:
  struct Bounds {
    Duration least;
    Duration most;

    [[nodiscard]] Duration middle() const { return least + (most - least) / 2; }
  };
  struct Exchange {
    /// By our clock, which must be steady.
    Time asked;
    /// By theirs.
    Time received;
    Time answered;
    /// By ours.
    Time heard;
  };

  /// One that cannot have happened, as when their clock was set in the middle of it, is ignored.
  void add(const Exchange& exchange);
  void forget() { bounds_.reset(); }

  [[nodiscard]] const std::optional<Bounds>& bounds() const { return bounds_; }

 private:
  std::optional<Bounds> bounds_;
  Time measured_;
};

}  // namespace reckon
