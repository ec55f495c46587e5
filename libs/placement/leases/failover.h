#pragma once

#include "placement/replica.h"

namespace reckon {

/// Gives the zones of dead servers to live ones. See liveness.h for when a server is dead.
void fail_over(Replica& replica, Time now);

}  // namespace reckon
