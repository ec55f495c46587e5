#pragma once

#include "placement/matches/queue.h"
#include "placement/matches/queue_events.h"
#include "placement/replica.h"

namespace reckon {

/// Follows each match from when it is made: who has come and gone, whether its server was lost before it began, and how
/// it ended. Replicas may race to do it.
class MatchKeeper {
 public:
  MatchKeeper(Replica& replica, const Queues& queues) : replica_(replica), queues_(queues) {}

  /// Call it several times a second.
  void advance(QueueEvents& events, Time now);

 private:
  void adopt(const FleetView::Zone& zone, Time now);
  void note_stray_results(Time now);

  Replica& replica_;
  const Queues& queues_;
  Time unsettled_at_;
  Time next_search_;
};

}  // namespace reckon
