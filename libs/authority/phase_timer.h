#pragma once

#include <string_view>

#include "wire/tally.h"
#include "wire/time.h"

namespace reckon {

enum class TickPhase : uint8_t { kReceive, kSimulate, kPublish, kInterest, kSend, kBorder, kCheckpoint, kJournal };
inline constexpr auto kPhaseNames = std::to_array<std::string_view>(
    {"receive", "simulate", "publish", "interest", "send", "border", "checkpoint", "journal"});

/// Adds the time between one lap and the next to a phase.
class PhaseTimer {
 public:
  using Seconds = Tally<TickPhase, kPhaseNames.size(), double>;

  PhaseTimer(const Clock& stopwatch, Seconds& seconds)
      : stopwatch_(stopwatch), seconds_(seconds), last_(stopwatch.now()) {}

  void lap(TickPhase phase) {
    const Time now = stopwatch_.now();
    seconds_.of(phase) += to_seconds(now - last_);
    last_ = now;
  }

 private:
  const Clock& stopwatch_;
  Seconds& seconds_;
  Time last_;
};

}  // namespace reckon
