#pragma once

#include "placement/fleet_view.h"
#include "wire/buckets.h"
#include "wire/histogram.h"

namespace reckon {

/// Adds what one server counted between two of its reports.
void add_growth(Histogram& total, const v1::Histogram& before, const v1::Histogram& now);

/// Statistics of the whole fleet. The histograms only ever grow, whichever servers come and go.
class FleetTotals {
 public:
  void update(const FleetView& view, Time now);

  // Of the servers that have reported lately.
  size_t servers = 0;
  size_t players = 0;
  size_t lagging = 0;
  double mean_busy = 0;

  size_t world_zones = 0;
  size_t matches = 0;
  size_t seats_used = 0;
  size_t seats = 0;
  Histogram send_interval{kSendIntervalBounds};
  Histogram rtt{kRttBounds};
  Histogram tick_duration{kTickBounds};

 private:
  struct Counted {
    v1::ServerStatus status;
    Time seen;
  };
  std::map<std::string, Counted> counted_;
};

}  // namespace reckon
