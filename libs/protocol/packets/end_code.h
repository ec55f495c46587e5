#pragma once

#include <cstdint>
#include <string>

namespace reckon {

/// Why a session ended, for programs. The numbers are on the wire and in the C API, so they never change.
enum class EndCode : uint8_t {
  kNone = 0,
  /// The server gave no code, or one that this build does not know.
  kOther = 1,
  kLeft = 2,
  kTimedOut = 3,
  kNoAnswer = 4,
  kBadToken = 5,
  kFull = 6,
  kIncompatible = 7,
  kReplaced = 8,
  kKicked = 9,
  kFlooding = 10,
  kBacklog = 11,
  kMatchOver = 12,
  kZoneClosed = 13,
  /// The client was away for so long that its player is gone.
  kExpired = 14,
  kEndedByRules = 15,
  /// The game's rules failed while they served this player.
  kRuleFault = 16,
  /// Its zone's state was set aside, after a fault or by an operator.
  kZoneReset = 17,
};

struct Ending {
  EndCode code{};
  /// In words that the player can be shown.
  std::string reason;
};

}  // namespace reckon
