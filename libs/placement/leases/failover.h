#pragma once

#include "placement/replica.h"

namespace reckon {

/// Gives the zones of dead servers to live ones. A server is dead when it has stopped reporting and also fails the
/// others' probes: one that is only cut off from the matchmaker keeps its zones. Clients have no say in it.
void fail_over(Replica& replica, Time now);

}  // namespace reckon
