#pragma once

#include <array>
#include <cstdint>

#include "wire/bits.h"
#include "wire/hash.h"
#include "wire/time.h"

namespace reckon {

struct Address {
  enum class Family : uint8_t { kNone = 0, kIpv4 = 1, kIpv6 = 2 };

  /// In network order. IPv4 uses the first four and leaves the rest zero.
  std::array<uint8_t, 16> host{};
  uint16_t port = 0;
  Family family = Family::kNone;

  bool operator==(const Address&) const = default;
};

struct AddressHash {
  size_t operator()(const Address& address) const {
    Hash hash;
    for (const uint64_t half : std::bit_cast<std::array<uint64_t, 2>>(address.host)) hash.add(half);
    hash.add(address.port);
    return hash.value();
  }
};

/// A datagram that has come in.
struct Datagram {
  Address from;
  Bytes bytes;
  Time arrived;
};

/// Where the core puts what it wants sent. The bytes are valid only during the call.
class DatagramSink {
 public:
  virtual ~DatagramSink() = default;
  virtual void send(const Address& to, Bytes datagram) = 0;
  /// For one that gathers them: nothing that is sent after this overtakes what was sent before.
  virtual void flush() {}
};

}  // namespace reckon
