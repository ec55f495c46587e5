#include "native/nat64.h"

#include <algorithm>

namespace reckon::c_api {

Address Nat64::to_network(const Address& server, Time now) {
  if (server.family != Address::Family::kIpv4) return server;
  auto route = std::ranges::find(routes_, server, &Route::server);
  if (route != routes_.end() && now < route->stale_at) return route->through;
  if (route == routes_.end()) {
    route = routes_.size() < kMaxServers ? routes_.emplace(routes_.end())
                                         : std::ranges::min_element(routes_, {}, &Route::stale_at);
  }
  *route = {server, look_up_(server), now + kStaleAfter};
  return route->through;
}

Address Nat64::from_network(const Address& sender, Time now) {
  const auto route = std::ranges::find(routes_, sender, &Route::through);
  if (route == routes_.end()) return sender;
  route->stale_at = now + kStaleAfter;
  return route->server;
}

}  // namespace reckon::c_api
