#pragma once

#include <deque>
#include <map>

#include "authority/rules/hook.h"
#include "authority/stats.h"
#include "fleet/hosting/node_callbacks.h"
#include "transport/crypto.h"
#include "wire/token_bucket.h"

namespace reckon {

/// One server's faults: it counts and logs each, and keeps it until the matchmaker has heard of it.
class FaultLog {
 public:
  FaultLog(const Clock& clock, Entropy& entropy, ZoneStats& stats) : clock_(clock), entropy_(entropy), stats_(stats) {}

  /// From now on zones keep their recent history, for a matchmaker to pass on.
  void keep_recordings() { keeps_recordings_ = true; }
  [[nodiscard]] bool keeps_recordings() const { return keeps_recordings_; }

  /// `record()` gives its recording, and is not called if that would be one too many.
  void add(Hook hook, v1::FaultReport fault, const std::function<std::vector<uint8_t>()>& record = nullptr);
  /// A matchmaker that has not heard of the fault, or is too old to understand it, offers the same lease again.
  [[nodiscard]] bool holds_back(const v1::Lease& lease) const;

  void write_report(v1::LinkRequest& report);
  void on_answered();
  [[nodiscard]] bool has_news() const { return !unreported_.empty(); }

  /// Whether the server's rules may log another line now.
  bool allows_line() { return lines_.take(clock_.now()); }
  RunningHook& running() { return running_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  ZoneStats& stats() { return stats_; }

  NodeCallbacks callbacks;

 private:
  struct Stopped {
    uint64_t epoch = 0;
    Time at;
  };

  const Clock& clock_;
  Entropy& entropy_;
  ZoneStats& stats_;
  RunningHook running_;
  bool keeps_recordings_ = false;
  // Any player can make the rules throw again and again.
  RateLimit player_faults_{1, 20};
  RateLimit player_recordings_{0.1, 3};
  RateLimit lines_{200, 1000};
  std::deque<v1::FaultReport> unreported_;
  size_t being_reported_ = 0;
  std::map<ZoneId, Stopped> stopped_;
};

}  // namespace reckon
