#include "native/socket.h"

#ifdef _WIN32
#include <winsock2.h>
// It must come second.
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include <cerrno>

#include "native/nat64.h"

namespace reckon::c_api {
namespace {

#ifdef _WIN32
using Descriptor = SOCKET;
constexpr Descriptor kNoDescriptor = INVALID_SOCKET;

/// Winsock counts these, so each socket has a pair of its own and the host program's use is left alone.
bool start_sockets() {
  WSADATA data;
  return WSAStartup(MAKEWORD(2, 2), &data) == 0;
}
void stop_sockets() { WSACleanup(); }
void close_descriptor(Descriptor socket) { closesocket(socket); }

bool prepare(Descriptor socket) {
  u_long on = 1;
  SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
  return ioctlsocket(socket, static_cast<long>(FIONBIO), &on) == 0;
}

/// Windows reports a server that has gone, or too long a datagram, as a failed read with more behind it.
bool more_may_follow() {
  const int error = WSAGetLastError();
  return error == WSAECONNRESET || error == WSAENETRESET || error == WSAEMSGSIZE;
}

bool is_not_ours() { return WSAGetLastError() == WSAENOTSOCK; }
bool is_dead() {
  const int error = WSAGetLastError();
  return error == WSAESHUTDOWN || error == WSAECONNABORTED || error == WSAENETDOWN;
}
#else
using Descriptor = int;
constexpr Descriptor kNoDescriptor = -1;

bool start_sockets() { return true; }
void stop_sockets() {}
void close_descriptor(Descriptor socket) { close(socket); }
bool prepare(Descriptor socket) {
#ifdef SO_NOSIGPIPE
  // Apple's systems signal a write to a socket that they have taken back.
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
  return fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 && fcntl(socket, F_SETFL, O_NONBLOCK) == 0;
}
bool more_may_follow() { return errno == EINTR || errno == ECONNREFUSED; }

bool is_not_ours() { return errno == EBADF || errno == ENOTSOCK; }
/// What iOS and Android leave of a suspended app's socket.
bool is_dead() { return errno == EPIPE || errno == ENOTCONN || errno == ECONNABORTED; }
#endif

/// Several seconds of snapshots, for a game that stops to load.
constexpr int kReceiveBufferBytes = 256 * 1024;
constexpr Duration kReopenInterval = 250ms;
/// An IPv6 socket knows an IPv4 peer by this, followed by its four bytes.
constexpr std::array<uint8_t, 12> kMappedPrefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

bool set_option(Descriptor socket, int level, int name, int value) {
  return setsockopt(socket, level, name, reinterpret_cast<const char*>(&value), sizeof value) == 0;
}

union SystemAddress {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

Address from_system(const SystemAddress& system) {
  Address address{.family = Address::Family::kIpv4};
  if (system.any.sa_family == AF_INET) {
    address.port = ntohs(system.v4.sin_port);
    std::memcpy(address.host.data(), &system.v4.sin_addr, 4);
    return address;
  }
  address.port = ntohs(system.v6.sin6_port);
  const uint8_t* host = system.v6.sin6_addr.s6_addr;
  const size_t skipped = std::equal(kMappedPrefix.begin(), kMappedPrefix.end(), host) ? kMappedPrefix.size() : 0;
  if (skipped == 0) address.family = Address::Family::kIpv6;
  std::copy(host + skipped, host + 16, address.host.begin());
  return address;
}

/// The address is given as digits, so no name server is asked for it. AI_NUMERICHOST would turn the making-up off.
Address look_up(const Address& server) {
  std::array<char, INET_ADDRSTRLEN> digits{};
  inet_ntop(AF_INET, server.host.data(), digits.data(), digits.size());
  addrinfo hints{};
  hints.ai_socktype = SOCK_DGRAM;
#ifdef AI_DEFAULT
  hints.ai_flags = AI_DEFAULT;
#endif
  addrinfo* found = nullptr;
  if (getaddrinfo(digits.data(), nullptr, &hints, &found) != 0) return server;
  SystemAddress best{.v6 = {}};
  std::memcpy(&best, found->ai_addr, std::min<size_t>(found->ai_addrlen, sizeof best));
  freeaddrinfo(found);
  Address through = from_system(best);
  through.port = server.port;
  return through;
}

class Socket final : public Transport {
 public:
  Socket() : started_(start_sockets()) {
    if (started_) open();
  }
  ~Socket() override {
    if (is_open()) close_descriptor(descriptor_);
    if (started_) stop_sockets();
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  [[nodiscard]] bool is_open() const { return descriptor_ != kNoDescriptor; }
  [[nodiscard]] Time now() const override { return Time{std::chrono::steady_clock::now().time_since_epoch()}; }

  /// A failure is a lost datagram: the network may be back in a moment, and the client times out if it is not.
  void send(const Address& server, Bytes datagram) override {
    if (!is_open() && !reopen()) return;
    const Address to = family_ == AF_INET6 ? nat64_.to_network(server, now()) : server;
    const bool is_ipv4 = to.family == Address::Family::kIpv4;
    if (family_ == AF_INET && !is_ipv4) return;
    SystemAddress system = unspecified();
    if (family_ == AF_INET) {
      system.v4.sin_port = htons(to.port);
      std::memcpy(&system.v4.sin_addr, to.host.data(), 4);
    } else {
      system.v6.sin6_port = htons(to.port);
      uint8_t* host = system.v6.sin6_addr.s6_addr;
      if (is_ipv4) host = std::copy(kMappedPrefix.begin(), kMappedPrefix.end(), host);
      std::memcpy(host, to.host.data(), is_ipv4 ? 4 : 16);
    }
    if (sendto(descriptor_, reinterpret_cast<const char*>(datagram.data()), static_cast<int>(datagram.size()), 0,
               &system.any, address_size()) < 0) {
      drop_if_dead();
    } else if (port_ == 0) {
      port_ = bound_port();
    }
  }

  std::optional<Datagram> receive() override {
    if (!is_open() && !reopen()) return std::nullopt;
    SystemAddress from = unspecified();
    socklen_t from_size = sizeof from;
    const auto size = recvfrom(descriptor_, reinterpret_cast<char*>(buffer_.data()), static_cast<int>(buffer_.size()),
                               0, &from.any, &from_size);
    if (size < 0) {
      if (more_may_follow()) return Datagram{};
      drop_if_dead();
      return std::nullopt;
    }
    const Time arrived = now();
    return Datagram{nat64_.from_network(from_system(from), arrived), Bytes(buffer_).first(static_cast<size_t>(size)),
                    arrived};
  }

 private:
  /// After a call that failed. A number that is no longer a socket may be another's by now, and is not closed.
  void drop_if_dead() {
    if (is_dead()) {
      close_descriptor(std::exchange(descriptor_, kNoDescriptor));
    } else if (is_not_ours()) {
      descriptor_ = kNoDescriptor;
    }
  }

  /// On its old port if that is free, so that the servers notice nothing. From another, the client resumes.
  bool reopen() {
    if (now() < next_reopen_) return false;
    next_reopen_ = now() + kReopenInterval;
    if (!open()) return false;
    SystemAddress local = unspecified();
    (family_ == AF_INET ? local.v4.sin_port : local.v6.sin6_port) = htons(port_);
    if (bind(descriptor_, &local.any, address_size()) != 0) port_ = 0;
    return true;
  }

  [[nodiscard]] uint16_t bound_port() const {
    SystemAddress local = unspecified();
    socklen_t size = sizeof local;
    return getsockname(descriptor_, &local.any, &size) == 0 ? from_system(local).port : 0;
  }

  bool open() { return open(AF_INET6) || open(AF_INET); }

  bool open(int family) {
    family_ = family;
    const Descriptor made = socket(family, SOCK_DGRAM, IPPROTO_UDP);
    if (made == kNoDescriptor) return false;
    set_option(made, SOL_SOCKET, SO_RCVBUF, kReceiveBufferBytes);
    if (!prepare(made) || (family == AF_INET6 && !set_option(made, IPPROTO_IPV6, IPV6_V6ONLY, 0))) {
      close_descriptor(made);
      return false;
    }
    descriptor_ = made;
    return true;
  }

  [[nodiscard]] SystemAddress unspecified() const {
    SystemAddress system{.v6 = {}};
    system.any.sa_family = static_cast<decltype(system.any.sa_family)>(family_);
    return system;
  }
  [[nodiscard]] socklen_t address_size() const {
    return family_ == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  }

  bool started_;
  int family_ = AF_INET6;
  Descriptor descriptor_ = kNoDescriptor;
  /// Zero until the system has chosen one, at the first send.
  uint16_t port_ = 0;
  Time next_reopen_;
  Nat64 nat64_{look_up};
  DatagramBuffer buffer_{};
};

}  // namespace

std::unique_ptr<Transport> open_socket() {
  auto socket = std::make_unique<Socket>();
  if (!socket->is_open()) return nullptr;
  return socket;
}

}  // namespace reckon::c_api
