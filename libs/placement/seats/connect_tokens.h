#pragma once

#include "placement/replica.h"

namespace reckon {

/// How a player gets into a zone.
struct WayIn {
  std::string connect_token;
  /// Empty if the server takes no WebSockets.
  std::string ws_url;
};

/// Mints the token; the seat is the caller's business. The view must have the lease's server. The token also lists that
/// server's standby, which sends the player on if the zone has moved by the time that it is used.
WayIn admit(const Replica& replica, const FleetView& view, const v1::Lease& lease, const std::string& name,
            uint32_t team, Time now);

}  // namespace reckon
