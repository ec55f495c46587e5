#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "control/conversions.h"
#include "placement/store/tables.h"

namespace reckon {

/// The fleet as the store had it a moment ago. It guides choices; only the store's conditions make them final.
struct FleetView {
  /// A server that has been silent for this long is probed.
  static constexpr Duration kSuspectAfter = 700ms;

  /// One that has been silent for this long is sent no newcomers.
  static constexpr Duration kTakesPlayersFor = 3s;

  struct Zone {
    v1::Lease lease;
    /// As it is stored, for conditions.
    std::string stored;
    size_t seats = 0;
  };

  Time taken;
  /// When the store began, or was last found to have lost something. Only a replica's view has it.
  uint64_t born_unix_ms = 0;
  std::map<std::string, v1::ServerRecord> servers;
  std::map<std::string, v1::ServerMark> marks;
  /// By id: the world by instance and cell, and then the matches.
  std::vector<Zone> zones;
  std::vector<v1::Revocation> revocations;
  std::vector<v1::Notice> notices;
  std::vector<v1::ZoneReset> resets;
  std::vector<v1::FreshResult> fresh_results;
  std::set<std::string> barred_builds;
  /// Servers that clients have failed to connect to.
  std::set<std::string> unreachable;
  /// Those, and the ones that have given out seats and have no client.
  std::set<std::string> doubted;
  /// Of the servers' ids.
  uint64_t fleet_hash = 0;
  /// Some server of a build that is not barred takes zones. While none does, a barred one is better than none.
  bool has_allowed_build = false;
  v1::SendPolicy send;
  size_t settled_tickets = 0;
  size_t ended_matches = 0;
  size_t recent_faults = 0;

  static FleetView read(Store& store, Time now);

  /// Null if there is none.
  [[nodiscard]] const Zone* zone(uint64_t id) const;
  [[nodiscard]] const v1::ServerRecord* server(const std::string& id) const;
  [[nodiscard]] const v1::ServerRecord* server_of(const Zone& zone) const { return server(zone.lease.server()); }

  [[nodiscard]] bool takes_players(const v1::ServerRecord* server) const {
    return server != nullptr && server->linked() && silence(*server) <= kTakesPlayersFor &&
           !server->status().refusing() && !is_unreachable(server->status());
  }
  [[nodiscard]] bool is_unreachable(const v1::ServerStatus& server) const { return unreachable.contains(server.id()); }
  [[nodiscard]] Duration silence(const v1::ServerRecord& server) const {
    return taken - from_unix_ms(server.heard_unix_ms());
  }
  [[nodiscard]] bool is_suspect(const v1::ServerRecord& server) const {
    return !server.linked() || silence(server) > kSuspectAfter;
  }
  [[nodiscard]] bool is_barred(const v1::ServerStatus& server) const { return barred_builds.contains(server.build()); }
  /// It is stopping, an operator wants it empty, its build is barred, or players cannot reach it.
  [[nodiscard]] bool is_draining(const v1::ServerRecord& server) const;
  [[nodiscard]] bool takes_zones(const v1::ServerRecord& server) const;
  /// The next server after this one that could take its zones, in its own region if there is one. Or null.
  [[nodiscard]] const v1::ServerRecord* standby_for(const v1::ServerStatus& server) const;
};

}  // namespace reckon
