// What is kept where in the store, and for how long unless it is renewed.
#pragma once

#include <fmt/format.h>

#include "placement/store.h"
#include "reckon/ids.h"
#include "reckon/v1/store.pb.h"

namespace reckon::tables {

inline constexpr const char* kServers = "servers";
inline constexpr const char* kLeases = "leases";

inline constexpr Duration kServerLifetime = 3s;
inline constexpr Duration kLeaseLifetime = 30s;
inline constexpr Duration kPlayingLifetime = 30s;

inline std::string hex(auto id) { return fmt::format("{:016x}", static_cast<uint64_t>(id)); }

/// A ServerRecord.
inline Ref server(const std::string& id) { return {kServers, id}; }
/// A Lease, under the place that it covers, so that no place can have two.
inline Ref lease(const v1::Lease& lease) {
  return {kLeases, fmt::format("world/{}/{}", lease.instance(), lease.cell())};
}
inline std::string seats(uint64_t zone) { return "seats:" + hex(zone); }
/// Empty: only their number matters.
inline Ref seat(uint64_t zone, PlayerId player) { return {seats(zone), hex(player)}; }
/// A Whereabouts.
inline Ref whereabouts(PlayerId player) { return {"players", hex(player)}; }

inline std::string whereabouts_value(uint64_t zone, bool playing) {
  v1::Whereabouts value;
  value.set_zone(zone);
  value.set_playing(playing);
  return value.SerializeAsString();
}

/// An absent or unreadable value reads as an empty message.
template <class Message>
Message parse(const std::optional<std::string>& value) {
  Message message;
  if (value && !message.ParseFromString(*value)) message.Clear();
  return message;
}

}  // namespace reckon::tables
