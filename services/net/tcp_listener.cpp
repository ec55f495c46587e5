#include "net/tcp_listener.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/net_address.h"
#include "os/failure.h"
#include "os/files.h"
#include "os/system.h"

namespace reckon {
namespace {

constexpr Duration kRecountInterval = 20ms;

/// Zero if it is not open.
uint64_t inode_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

}  // namespace

int listen_on_tcp(Address& address) {
  SocketAddress raw{};
  socklen_t size = to_socket_address(address, raw);
  const int listener = socket(raw.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const int on = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (listener < 0 || bind(listener, &raw.any, size) != 0 || listen(listener, SOMAXCONN) != 0) {
    const std::string cause = last_system_error();
    close(listener);
    throw Failure("cannot listen on TCP " + to_string(address) + ": " + cause);
  }
  getsockname(listener, &raw.any, &size);
  address.port = from_socket_address(raw).port;
  return listener;
}

void check_tcp_port_is_free(Address address) { close(listen_on_tcp(address)); }

TcpListener::TcpListener(const Address& address, Options options, std::function<void(int)> take)
    : address_(address),
      listener_(listen_on_tcp(address_)),
      options_(std::move(options)),
      most_(std::min(options_.most, raise_descriptor_limit() / 2)),
      take_(std::move(take)) {
  keep_spare_descriptors();
  thread_ = std::thread([this] {
    while (!stopping_) accept_next();
  });
}

TcpListener::~TcpListener() {
  stopping_ = true;
  // This wakes the thread.
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void TcpListener::accept_next() {
  options_.on_wake();
  pollfd waiting{listener_, POLLIN, 0};
  if (poll(&waiting, 1, 500) <= 0) return;
  const bool waits = options_.when_full == WhenFull::kWait && !has_room();
  const int connection = waits ? -1 : accept_connection(listener_, options_.spares);
  if (connection < 0) {
    // With no room or no descriptor to give it, the connection goes on waiting.
    options_.make_room();
    sleep_unless(stopping_, 10ms);
  } else if (has_room()) {
    const int on = 1;
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    handed_over_[connection] = inode_of(connection);
    take_(connection);
  } else {
    close(connection);
  }
}

bool TcpListener::has_room() {
  if (handed_over_.size() >= most_ && system_clock().now() >= next_count_) {
    std::erase_if(handed_over_, [](const auto& socket) { return inode_of(socket.first) != socket.second; });
    next_count_ = system_clock().now() + kRecountInterval;
  }
  return handed_over_.size() < most_;
}

}  // namespace reckon
