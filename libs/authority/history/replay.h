#pragma once

#include <functional>

#include "authority/history/recording.h"
#include "reckon/server.h"

namespace reckon {

struct ReplayOutcome {
  enum class Ending : uint8_t { kComplete, kCutShort, kDamaged, kDiverged, kFaulted };

  Ending ending{};
  /// How many ticks ran to the recorded hash. If it diverged, the next is the first that differs.
  int64_t ticks = 0;
  Tick last_tick;
  uint64_t state_hash = 0;
  /// If it diverged.
  uint64_t recorded_hash = 0;
  /// The last time that the rules threw.
  std::optional<recording::Fault> thrown;
};

/// Fills as much of the buffer as the file has left, and returns how much that was.
using ByteSource = std::function<size_t(MutableBytes)>;

/// Runs a recording again. An error means that it could not start: it is not a recording, or not of this game. If it is
/// a fault's, `announce` gets that first, since the replay may then crash or never return.
Result<ReplayOutcome> replay(
    const ServerGame& game, const ByteSource& source,
    const std::function<void(const recording::Fault&)>& announce = [](const auto&) {});

}  // namespace reckon
