#pragma once

#include "fleet/hosting/zone_factory.h"

namespace reckon {

/// Takes each zone's checkpoints, which ride in the server's reports, and starts zones from those in the store.
class Checkpointer {
 public:
  static constexpr Duration kInterval = 500ms;

  Checkpointer(Host& host, ZoneFactory& factory, const NodeCallbacks& callbacks)
      : host_(host), factory_(factory), callbacks_(callbacks) {}

  /// From the newest checkpoint that can be read, or failing that from nothing.
  void open(const v1::Grant& grant, Time now);

  /// Adds those that are due, or with `all`, one for each zone.
  void write_report(v1::LinkRequest& report, bool all, Time now);
  void on_answered(const v1::LinkResponse& answer, Time now);
  /// Some were due, and were left for the next report so as not to hold up a tick. Or something waits for one.
  [[nodiscard]] bool is_behind(Time now) const;

  /// Of the zone that has gone longest without one being saved.
  [[nodiscard]] Duration oldest_age(Time now) const;
  /// Of all zones' latest.
  [[nodiscard]] size_t total_bytes() const;

 private:
  struct Progress {
    uint64_t epoch = 0;
    /// When the one in the store was taken, and the one on its way there.
    Time saved;
    Time taken;
    Tick tick;
    size_t bytes = 0;
  };

  static bool is_wanted(const HostedZone& hosted, const Progress& progress, Time now);
  static bool is_due(const HostedZone& hosted, const Progress& progress, Time now);
  void take(HostedZone& hosted, Progress& progress, v1::StoredCheckpoint& stored, Time now);
  void refuse(ZoneId zone, const v1::StoredCheckpoint& stored, const std::string& why);
  void give_up(const v1::Lease& lease, const std::string& why);

  Host& host_;
  ZoneFactory& factory_;
  const NodeCallbacks& callbacks_;
  std::map<ZoneId, Progress> progress_;
  /// Used again each time, which spares most of the allocations.
  v1::Checkpoint scratch_;
  /// Each is reported until an answer shows that it has been kept.
  std::vector<v1::RefusedCheckpoint> refused_;
  size_t refused_reported_ = 0;
  bool is_behind_ = false;
};

}  // namespace reckon
