#pragma once

#include <map>

#include "placement/refusal.h"
#include "placement/replica.h"
#include "placement/seats/zone_seats.h"

namespace reckon {

/// The matchmaker's end of one zone server's stream. What a server says of itself is the truth unless the store has a
/// newer lease, and the store is made to agree with it, which is also how an empty store is filled again.
class ServerLink {
 public:
  static constexpr int kMaxServers = 1000;

  explicit ServerLink(Replica& replica) : replica_(replica) {}

  Answer<v1::LinkResponse> report(const v1::LinkRequest& request, Time now);
  /// The stream has ended without a goodbye.
  void lost(Time now);

 private:
  struct Seated {
    ZoneSeats seats;
    Time renewed;
  };

  [[nodiscard]] std::optional<Refusal> check(const v1::LinkRequest& request) const;
  [[nodiscard]] std::optional<Refusal> check_step(const v1::LinkRequest& request) const;
  /// False if the fleet has no room for another server.
  bool write_heartbeat(const v1::LinkRequest& request, bool is_new, Time now);
  void note_reach(const v1::LinkRequest& request, Time now);
  /// For a zone that has no lease in the store: it was ended, as opposed to forgotten.
  [[nodiscard]] bool is_over(const v1::Lease& lease, Time now) const;
  void hold(const v1::ZoneStatus& zone, const std::optional<std::string>& stored, v1::LinkResponse& response, Time now);
  /// Returns whether it has changed.
  bool settle_standby(v1::Lease& lease, const v1::ZoneStatus& zone, Time now) const;
  /// Unless the server has already reported through another stream.
  void amend_record(void (*change)(v1::ServerRecord&), Time now);
  void finish(const v1::ZoneStatus& zone, const std::optional<std::string>& stored, Time now);

  Replica& replica_;
  /// As this link last wrote it.
  std::optional<v1::ServerRecord> record_;
  std::map<uint64_t, Seated> seated_;
  /// This report changed a lease, so the replica's view is out of date.
  bool leases_changed_ = false;
};

}  // namespace reckon
