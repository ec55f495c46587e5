#pragma once

#include "authority/stats.h"
#include "placement/fleet_view.h"

namespace reckon {

/// Statistics of the whole fleet. The histograms only ever grow, whichever servers come and go.
class FleetTotals {
 public:
  void update(const FleetView& view, Time now);

  size_t servers = 0;
  size_t players = 0;
  Histogram send_interval{kSendIntervalBounds};
  Histogram rtt{kRttBounds};

 private:
  struct Counted {
    v1::ServerStatus status;
    Time seen;
  };
  std::map<std::string, Counted> counted_;
};

}  // namespace reckon
