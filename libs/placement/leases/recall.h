// A store may come back empty, or from a snapshot. The servers remember what it has lost: each other, where their zones
// went, and which matches are over.
#pragma once

#include "placement/replica.h"

namespace reckon {

/// Whether the store has lost this server's latest report. If so, a new life of the store begins.
bool notice_lost_report(Replica& replica, const v1::LinkRequest& request, const std::optional<std::string>& record,
                        Time now);

/// Writes what the store lacks of them, and returns whether that changed a lease.
bool restore_memories(Store& store, const v1::Memories& memories, Time now);

/// An old store has servers that have left since. One failed probe is enough for those that this server knows nothing
/// of.
void give_up_the_departed(Replica& replica, const v1::LinkRequest& request, Time now);

/// Writes it, if the store has an older lease on its zone. Returns whether it had.
bool record_successor(Store& store, const v1::Lease& lease, Time now);

}  // namespace reckon
