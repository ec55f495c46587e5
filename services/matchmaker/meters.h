// What one replica counts for its metrics. Any thread may use these.
#pragma once

#include <atomic>
#include <map>

#include "os/guarded.h"
#include "placement/matches/queue.h"
#include "placement/matches/queue_events.h"
#include "placement/refusal.h"
#include "telemetry/metrics.h"
#include "wire/buckets.h"
#include "wire/histogram.h"
#include "wire/tally.h"

namespace reckon {

inline constexpr auto kLatencyBounds =
    std::to_array({0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5});
inline constexpr auto kQueueWaitBounds =
    std::to_array({0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 45.0, 60.0, 90.0, 120.0, 180.0, 300.0, 600.0});

class Meters {
 public:
  explicit Meters(const Queues& queues);

  void count_join(const Refusal* refusal);
  void count(const QueueEvents& events);
  void count_pass(Duration took);
  void count_admin_change() { ++admin_changes_; }
  /// So that its series are there from the start.
  void add_rpc(const std::string& method, bool streams);
  /// `code` is gRPC's.
  void count_rpc(const std::string& method, int code, Duration took);

  void collect(Scrape& scrape) const;

 private:
  enum class JoinOutcome : uint8_t { kSeated, kFull, kRefused, kLimited, kBanned, kUnavailable };
  static constexpr std::array kJoinOutcomeNames = {"seated", "full", "refused", "limited", "banned", "unavailable"};

  struct OfQueue {
    Tally<TicketOutcome, kTicketOutcomeNames.size()> tickets{};
    uint64_t matches = 0;
    Histogram wait{kQueueWaitBounds};
  };
  struct OfRpc {
    std::map<int, uint64_t> by_code = {{0, 0}};
    /// A stream's length is no latency.
    std::optional<Histogram> duration;
  };
  struct Counts {
    Tally<JoinOutcome, kJoinOutcomeNames.size()> joins{};
    std::map<std::string, OfQueue> queues;
    std::map<std::string, OfRpc> rpcs;
    Histogram passes{kLatencyBounds};
  };

  Guarded<Counts> counts_;
  std::atomic<uint64_t> admin_changes_ = 0;
};

}  // namespace reckon
