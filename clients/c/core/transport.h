#pragma once

#include <algorithm>
#include <utility>

#include "transport/address.h"
#include "transport/packet.h"

namespace reckon::c_api {

/// Carries one client's datagrams, and tells it the time.
class Transport : public DatagramSink, public Clock {
 public:
  /// The next that has come in, valid until the next call.
  virtual std::optional<Datagram> receive() = 0;
};

/// Holds what is to be sent until the caller takes it.
class Outbox {
 public:
  struct Letter {
    Address to;
    uint32_t size = 0;
    DatagramBuffer bytes;
  };

  /// When it is full the datagram is lost, as it would be in a socket.
  void put(const Address& to, Bytes datagram) {
    if (taken_ == letters_.size() || letters_.size() == kCapacity) {
      letters_.erase(letters_.begin(), letters_.begin() + static_cast<ptrdiff_t>(std::exchange(taken_, 0)));
    }
    if (letters_.size() == kCapacity) return;
    Letter& letter = letters_.emplace_back();
    letter.to = to;
    letter.size = static_cast<uint32_t>(datagram.size());
    std::ranges::copy(datagram, letter.bytes.begin());
  }

  /// Null if there is none. Valid until the next put().
  const Letter* take() { return taken_ < letters_.size() ? &letters_[taken_++] : nullptr; }

 private:
  static constexpr size_t kCapacity = 64;

  std::vector<Letter> letters_;
  size_t taken_ = 0;
};

}  // namespace reckon::c_api
