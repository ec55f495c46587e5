#include "placement/leasing.h"

#include <set>

namespace reckon {
namespace {

/// A zone that is still empty will fill, so it counts as this much load.
constexpr double kLoadPerZone = 0.02;

using Loads = std::map<std::string, double>;

Loads loads_of(const FleetView& view) {
  Loads loads;
  for (const auto& [id, server] : view.servers) {
    if (FleetView::takes_players(&server)) loads[id] = server.status().busy();
  }
  for (const FleetView::Zone& zone : view.zones) {
    if (const auto load = loads.find(zone.lease.server()); load != loads.end()) load->second += kLoadPerZone;
  }
  return loads;
}

}  // namespace

bool lease_instance(Replica& replica, uint32_t instance, Time now) {
  if (!replica.settled(now)) return false;
  const std::shared_ptr<const FleetView> view = replica.view();
  Loads loads = loads_of(*view);
  bool changed = false;
  for (uint32_t cell = 0; cell < replica.config().world.cell_count() && !loads.empty(); ++cell) {
    const auto held = std::ranges::find_if(view->zones, [&](const FleetView::Zone& zone) {
      return zone.lease.instance() == instance && zone.lease.cell() == cell;
    });
    if (held != view->zones.end() && view->server_of(*held) != nullptr) continue;

    const auto lightest = std::ranges::min_element(loads, {}, &Loads::value_type::second);
    lightest->second += kLoadPerZone;
    v1::Lease lease;
    lease.set_zone(replica.setup.entropy.draw<uint64_t>());
    lease.set_server(lightest->first);
    lease.set_instance(instance);
    lease.set_cell(cell);
    lease.set_capacity(replica.config().world.zone_capacity);
    Transaction grant;
    grant.require(tables::lease(lease), held == view->zones.end() ? std::nullopt : std::optional(held->stored));
    if (held != view->zones.end()) grant.require(tables::server(held->lease.server()), std::nullopt);
    grant.put(tables::lease(lease), lease.SerializeAsString(), tables::kLeaseLifetime);
    replica.store().commit(grant, now);
    changed = true;
  }
  if (changed) replica.refresh(now);
  return changed;
}

void tend_leases(Replica& replica, Time now) {
  const std::shared_ptr<const FleetView> view = replica.refresh(now);
  std::set<uint32_t> instances = {0};
  for (const FleetView::Zone& zone : view->zones) {
    if (view->server_of(zone) != nullptr) instances.insert(zone.lease.instance());
  }
  for (const uint32_t instance : instances) lease_instance(replica, instance, now);
}

}  // namespace reckon
