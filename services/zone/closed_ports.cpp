#include "zone/closed_ports.h"

#include <algorithm>

#include "os/failure.h"

namespace reckon {
namespace {

constexpr size_t kMaxKnocks = 64;

}  // namespace

std::vector<Address> ClosedPorts::check(std::span<const Address> addresses) {
  knocks_.remove_if([&](const Knock& knock) { return std::ranges::count(addresses, knock.address) == 0; });
  for (const Address& address : addresses) {
    if (knocks_.size() == kMaxKnocks || std::ranges::count(knocks_, address, &Knock::address) > 0) continue;
    SocketAddress peer{};
    const socklen_t length = to_socket_address(address, peer);
    try {
      if (connect(knocks_.emplace_back(address).socket.descriptor(), &peer.any, length) != 0) knocks_.pop_back();
    } catch (const Failure&) {
      // With no descriptor to spare, the other signs of a server's death have to do.
      break;
    }
  }
  std::vector<Address> refused;
  for (const Knock& knock : knocks_) {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(knock.socket.descriptor(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (error == ECONNREFUSED) refused.push_back(knock.address);
    (void)send(knock.socket.descriptor(), "", 1, 0);
  }
  return refused;
}

}  // namespace reckon
