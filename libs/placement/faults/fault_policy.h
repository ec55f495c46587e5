// What the fleet does when a game's code fails. The unit of failure is the player, then the zone, and never the fleet.
//
//   a throw while serving a player       the zone has ended that session, and goes on
//   a build that is on trial or barred   the build is barred, and the zone goes on elsewhere with its state
//   a first crash or hang                the zone gets one more try, without the player that it was serving
//   anything else                        a cell's state is set aside, and a match fails
#pragma once

#include "placement/replica.h"

namespace reckon {

/// Being told twice does no harm.
void take_fault(Replica& replica, const v1::ServerStatus& server, const v1::FaultReport& report, Time now);

}  // namespace reckon
