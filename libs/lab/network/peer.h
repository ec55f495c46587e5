#pragma once

#include "transport/address.h"
#include "wire/time.h"

namespace reckon {

/// Something at the far end of a network, real or virtual.
class Peer {
 public:
  virtual ~Peer() = default;
  /// A datagram that reached it at `time`, which may be a little in the past.
  virtual void arrive(const Address& from, Bytes datagram, Time time) = 0;
  /// Returns when it next wants to be woken: Time::max() for never.
  virtual Time wake(Time now) = 0;
};

}  // namespace reckon
