#pragma once

#include <map>

#include "placement/tables.h"
#include "transport/address.h"

namespace reckon {

/// The fleet as the store had it a moment ago. It guides choices; only the store's conditions make them final.
struct FleetView {
  struct Zone {
    v1::Lease lease;
    /// As it is stored, for conditions.
    std::string stored;
    size_t seats = 0;
  };

  std::map<std::string, v1::ServerRecord> servers;
  /// By instance, then cell.
  std::vector<Zone> zones;

  static FleetView read(Store& store, Time now);

  /// Null if there is none.
  [[nodiscard]] const Zone* zone(uint64_t id) const;
  [[nodiscard]] const v1::ServerRecord* server_of(const Zone& zone) const;
  [[nodiscard]] static bool takes_players(const v1::ServerRecord* server) {
    return server != nullptr && server->linked() && !server->status().refusing();
  }
};

v1::UdpAddress to_message(const Address& address);
/// Nothing if it is not an address.
std::optional<Address> from_message(const v1::UdpAddress& message);

}  // namespace reckon
