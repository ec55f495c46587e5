#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "reckon/ids.h"

namespace reckon {

/// Connections that a server has its clients make for the fleet's sake, and not for their sessions'.
struct ClientErrands {
  /// Where all of them are to ask whether their zone has been replaced, or empty.
  std::string ask_at;
  /// A server that these few are to try to reach.
  std::string try_out;
  std::set<PlayerId> testers;
  /// Raise it with each change.
  uint32_t version = 0;
};

}  // namespace reckon
