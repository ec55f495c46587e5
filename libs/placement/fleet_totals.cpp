#include "placement/fleet_totals.h"

namespace reckon {
namespace {

/// A server that returns within this time is not counted twice.
constexpr Duration kMemory = 1h;

void add_growth(Histogram& total, const v1::Histogram& before, const v1::Histogram& now) {
  std::vector<uint64_t> growth(now.counts().begin(), now.counts().end());
  for (int i = 0; i < std::min(before.counts_size(), now.counts_size()); ++i) {
    growth[i] -= std::min(growth[i], before.counts(i));
  }
  total.merge(growth, std::max(now.sum() - before.sum(), 0.0));
}

}  // namespace

void FleetTotals::update(const FleetView& view, Time now) {
  servers = view.servers.size();
  players = 0;
  for (const auto& [id, record] : view.servers) {
    const v1::ServerStatus& status = record.status();
    Counted& counted = counted_[id];
    players += status.players();
    add_growth(send_interval, counted.status.send_interval(), status.send_interval());
    add_growth(rtt, counted.status.rtt(), status.rtt());
    counted = {status, now};
  }
  std::erase_if(counted_, [&](const auto& entry) { return now - entry.second.seen > kMemory; });
}

}  // namespace reckon
