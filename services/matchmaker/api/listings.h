// What an operator can see of the fleet.
#pragma once

#include "placement/admin/fleet_totals.h"
#include "placement/matches/queue.h"
#include "placement/refusal.h"
#include "placement/replica.h"
#include "reckon/v1/admin.pb.h"

namespace reckon {

/// With only its id, if the view does not have it.
v1::Server describe_server(const FleetView& view, const std::string& id);

Answer<v1::ListServersResponse> list_servers(Replica& replica, const v1::ListServersRequest& request, Time now);
Answer<v1::ListZonesResponse> list_zones(Replica& replica, const v1::ListZonesRequest& request, Time now);
Answer<v1::ListPlayersResponse> list_players(Replica& replica, const v1::ListPlayersRequest& request, Time now);
Answer<v1::ListBansResponse> list_bans(Replica& replica, const v1::ListBansRequest& request, Time now);
Answer<v1::ListFaultsResponse> list_faults(Replica& replica, const v1::ListFaultsRequest& request, Time now);
v1::ListQueuesResponse list_queues(Replica& replica, const Queues& queues, Time now);

/// The fleet's statistics, for one interval after another.
class FleetWatch {
 public:
  FleetWatch(const Replica& replica, Time now) { totals_.update(*replica.view(), now); }
  v1::WatchFleetResponse poll(Replica& replica, const Queues& queues, Time now);

 private:
  FleetTotals totals_;
};

}  // namespace reckon
