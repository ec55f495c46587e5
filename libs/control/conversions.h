// Between the core's values and the messages of the fleet's link.
#pragma once

#include <optional>
#include <string>

#include "reckon/v1/fleet.pb.h"
#include "transport/address.h"
#include "wire/histogram.h"

namespace reckon {

inline v1::Histogram to_message(const Histogram& histogram) {
  v1::Histogram message;
  message.mutable_counts()->Add(histogram.counts().begin(), histogram.counts().end());
  message.set_sum(histogram.sum());
  return message;
}

inline v1::UdpAddress to_message(const Address& address) {
  v1::UdpAddress message;
  message.set_host(address.host.data(), address.family == Address::Family::kIpv4 ? 4 : 16);
  message.set_port(address.port);
  return message;
}

/// Nothing if it is not an address.
inline std::optional<Address> from_message(const v1::UdpAddress& message) {
  const size_t size = message.host().size();
  if ((size != 4 && size != 16) || message.port() == 0 || message.port() > UINT16_MAX) return std::nullopt;
  Address address{.port = static_cast<uint16_t>(message.port()),
                  .family = size == 4 ? Address::Family::kIpv4 : Address::Family::kIpv6};
  std::ranges::copy(message.host(), address.host.begin());
  return address;
}

/// Where players reach it.
inline std::vector<Address> addresses_of(const v1::ServerStatus& server) {
  std::vector<Address> addresses;
  for (const v1::UdpAddress& message : server.addresses()) {
    if (const std::optional<Address> address = from_message(message)) addresses.push_back(*address);
  }
  return addresses;
}

}  // namespace reckon
