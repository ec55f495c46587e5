#pragma once

#include "swarm/swarm.h"
#include "telemetry/metrics.h"
#include "wire/buckets.h"
#include "wire/histogram.h"

namespace reckon {

/// The metrics of one swarm, or of a worker's swarms one after another.
class SwarmMetrics {
 public:
  /// With the running swarm's latest status.
  void update(const Swarm::Status& status);
  /// Its counts stay, and the next swarm's are added to them.
  void finish();
  void collect(Scrape& scrape) const;

 private:
  struct Counts {
    uint64_t disconnects = 0;
    uint64_t corrections = 0;
    /// In, and out.
    std::array<uint64_t, 2> packets{};
    std::array<uint64_t, 2> bytes{};
    Histogram rtt{kRttBounds};
  };

  Counts earlier_;
  Counts total_;
  int playing_ = 0;
  bool running_ = false;
  Duration longest_gap_{};
  double busy_ = 0;
};

}  // namespace reckon
