// Whether a game's predicted functions give the same bits each time, on each side and on each platform.
#pragma once

#include "protocol/model/model.h"

namespace reckon {

inline constexpr uint32_t kMaxRehearsalTicks = 100'000;
inline constexpr size_t kMaxTraceBytes = 80 << 20;

struct Verdict {
  uint32_t ticks = 0;
  /// Of every value that this build returned.
  uint64_t state_hash = 0;
  /// Names the first tick and field that differ.
  Problem difference;
};

/// Plays the ticks, then plays each again: after another player's, and without the fields that a client lacks. `trace`
/// gets what compare_with_trace() needs.
Verdict check_determinism(const Model& model, uint64_t seed, uint32_t ticks, std::vector<uint8_t>& trace);

/// Plays in this build what another build played. It is an error if the trace is damaged, or is not of this game.
Result<Verdict> compare_with_trace(const GameDefinition& game, Bytes trace);

}  // namespace reckon
