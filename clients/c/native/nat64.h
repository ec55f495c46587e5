#pragma once

#include <functional>
#include <vector>

#include "transport/address.h"

namespace reckon::c_api {

/// On a network with only IPv6, the system makes up an IPv6 address for each IPv4 one. This keeps those, so that the
/// client goes on knowing each server by the address in its token.
class Nat64 {
 public:
  /// Gives the address to send to in place of an IPv4 one, which on most networks is that same one.
  using LookUp = std::function<Address(const Address&)>;

  /// A server that is sent to and silent for this long is looked up again, since the network may be another by now.
  static constexpr Duration kStaleAfter = 2s;
  static constexpr size_t kMaxServers = 128;

  explicit Nat64(LookUp look_up) : look_up_(std::move(look_up)) {}

  Address to_network(const Address& server, Time now);
  Address from_network(const Address& sender, Time now);

 private:
  struct Route {
    Address server;
    Address through;
    Time stale_at;
  };

  LookUp look_up_;
  std::vector<Route> routes_;
};

}  // namespace reckon::c_api
