#pragma once

#include "placement/replica.h"

namespace reckon {

/// Gives each cell of this instance of the world that has no live owner to the server with the least to do. Replicas
/// may race to do it: the store lets one win. Returns whether the leases may have changed.
bool lease_instance(Replica& replica, uint32_t instance, Time now);

/// The round that every replica makes several times a second: it refreshes its view, and sees that the first instance
/// of the world, and any other that is partly running, is whole.
void tend_leases(Replica& replica, Time now);

}  // namespace reckon
