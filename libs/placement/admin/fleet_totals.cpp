#include "placement/admin/fleet_totals.h"

namespace reckon {
namespace {

/// Of a server that has gone.
constexpr Duration kMemory = 2min;
constexpr Duration kLately = 3s;

}  // namespace

void add_growth(Histogram& total, const v1::Histogram& before, const v1::Histogram& now) {
  std::vector<uint64_t> growth(now.counts().begin(), now.counts().end());
  for (int i = 0; i < std::min(before.counts_size(), now.counts_size()); ++i) {
    growth[i] -= std::min(growth[i], before.counts(i));
  }
  total.merge(growth, std::max(now.sum() - before.sum(), 0.0));
}

void FleetTotals::update(const FleetView& view, Time now) {
  servers = players = lagging = world_zones = matches = seats_used = seats = 0;
  double busy = 0;
  for (const auto& [id, record] : view.servers) {
    if (record.heard_unix_ms() == 0) continue;
    const v1::ServerStatus& status = record.status();
    const bool is_stranger = !counted_.contains(id);
    Counted& counted = counted_[id];
    // One that is this old may have been counted and forgotten, so only what it adds from now on counts.
    const uint64_t first_linked = status.first_linked_unix_ms();
    if (is_stranger && first_linked != 0 && now - from_unix_ms(first_linked) > kMemory / 2) counted.status = status;
    add_growth(send_interval, counted.status.send_interval(), status.send_interval());
    add_growth(rtt, counted.status.rtt(), status.rtt());
    add_growth(tick_duration, counted.status.tick_duration(), status.tick_duration());
    counted = {status, now};
    if (view.silence(record) > kLately) continue;
    ++servers;
    players += status.players();
    lagging += status.lagging();
    busy += status.busy();
  }
  mean_busy = servers == 0 ? 0 : busy / static_cast<double>(servers);
  for (const FleetView::Zone& zone : view.zones) {
    ++(zone.lease.queue().empty() ? world_zones : matches);
    seats_used += zone.seats;
    seats += zone.lease.capacity();
  }
  std::erase_if(counted_, [&](const auto& entry) { return now - entry.second.seen > kMemory; });
}

}  // namespace reckon
