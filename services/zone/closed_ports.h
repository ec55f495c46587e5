#pragma once

#include <list>
#include <span>
#include <vector>

#include "net/udp_socket.h"

namespace reckon {

/// Finds out whether other machines refuse datagrams at some ports, which shows that a server there has gone. Only a
/// connected socket is told of that, so each port gets one.
class ClosedPorts {
 public:
  /// Sends a byte to each, and returns those that have refused an earlier one. It never waits.
  std::vector<Address> check(std::span<const Address> addresses);

 private:
  struct Knock {
    explicit Knock(const Address& to) : address(to), socket(Address{.family = to.family}) {}

    Address address;
    UdpSocket socket;
  };

  std::list<Knock> knocks_;
};

}  // namespace reckon
