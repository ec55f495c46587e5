#pragma once

#include <functional>

namespace reckon {

class Directory;
class FaultLog;
class Peers;
class ResumeTokens;
class Seekers;
struct ClientErrands;
struct ZoneStats;
namespace v1 {
class PeerMessage;
}

/// What all the zones of one server share.
struct HostServices {
  Directory& directory;
  Peers& peers;
  ResumeTokens& tokens;
  ZoneStats& stats;
  FaultLog& faults;
  Seekers& seekers;
  const ClientErrands& errands;
  /// Sends it to its zone, here or on another server. It is dropped if nobody knows where that is.
  std::function<void(v1::PeerMessage&&)> route;
  /// False where there is no store, as in the lab.
  bool saves_checkpoints = false;
};

}  // namespace reckon
