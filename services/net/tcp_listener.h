#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <unordered_map>

#include "net/accept.h"
#include "transport/address.h"
#include "wire/time.h"

namespace reckon {

/// Returns a listening socket, and fills in the port if it was zero. Or a Failure that names the cause, where a library
/// would only say "no".
int listen_on_tcp(Address& address);
/// Or that Failure.
void check_tcp_port_is_free(Address address);

/// Accepts connections on a thread of its own, for a library that has no limit on them, or that spins or stops when
/// descriptors run out.
class TcpListener {
 public:
  enum class WhenFull : uint8_t { kClose, kWait };
  struct Options {
    /// It is full while this many are open, or half the descriptors that this process may have.
    size_t most = 0;
    WhenFull when_full = WhenFull::kClose;
    Spares spares = Spares::kLeave;
    /// Called while a connection waits for room, or for a descriptor.
    std::function<void()> make_room = [] {};
    /// Called at least twice a second.
    std::function<void()> on_wake = [] {};
  };

  /// `take` comes to own each socket. Or a Failure.
  TcpListener(const Address& address, Options options, std::function<void(int socket)> take);
  ~TcpListener();

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  void accept_next();
  bool has_room();

  Address address_;
  const int listener_;
  const Options options_;
  const size_t most_;
  const std::function<void(int)> take_;
  /// The inode of each socket that was handed over. Nothing tells of its closing, but then its number has another.
  std::unordered_map<int, uint64_t> handed_over_;
  Time next_count_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace reckon
