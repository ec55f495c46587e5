#pragma once

#include "placement/matches/queue.h"
#include "placement/matches/queue_events.h"
#include "placement/replica.h"

namespace reckon {

/// One pass over a queue: it expires the tickets that have waited too long, fills running matches, and starts new ones.
/// Replicas may race to do it: each ticket goes to whichever commits first.
void make_matches(Replica& replica, const Queue& queue, QueueEvents& events, Time now);

}  // namespace reckon
