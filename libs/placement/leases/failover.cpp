#include "placement/leases/failover.h"

#include "placement/leases/leasing.h"

namespace reckon {
namespace {

/// A crash breaks the stream, so less doubt is left than when a server has only gone quiet.
constexpr Duration kDeadAfterUnlinked = 600ms;
constexpr Duration kDeadAfterSilent = 1500ms;

/// Nothing while no server has reported on it.
std::optional<bool> answers_probes(const FleetView& view, const std::string& suspect) {
  std::optional<bool> answers;
  for (const auto& [id, prober] : view.servers) {
    for (const v1::Probe& probe : prober.probes()) {
      if (probe.server() == suspect && !view.is_suspect(prober)) answers = answers.value_or(false) || probe.answered();
    }
  }
  return answers;
}

/// Renews what a live server cannot renew for itself.
void vouch_for(Replica& replica, const FleetView& view, const v1::ServerRecord& server, Time now) {
  const auto renew = [&](const Ref& ref, const std::string& stored, Duration lifetime) {
    Transaction renewal;
    renewal.require(ref, stored);
    renewal.put(ref, stored, lifetime);
    replica.store().commit(renewal, now);
  };
  renew(tables::server(server.status().id()), server.SerializeAsString(), tables::kServerLifetime);
  for (const FleetView::Zone& zone : view.zones) {
    if (view.server_of(zone) == &server) renew(tables::lease(zone.lease), zone.stored, tables::kLeaseLifetime);
  }
}

/// Returns whether one may have been struck off.
bool strike_off_the_dead(Replica& replica, const FleetView& view, Time now) {
  bool changed = false;
  for (const auto& [id, server] : view.servers) {
    if (view.silence(server) < (server.linked() ? kDeadAfterSilent : kDeadAfterUnlinked)) continue;
    const std::optional<bool> alive = answers_probes(view, id);
    if (alive == true && view.silence(server) > tables::kServerLifetime / 2) vouch_for(replica, view, server, now);
    if (alive != false) continue;
    Transaction verdict;
    verdict.require(tables::server(id), server.SerializeAsString());
    verdict.erase(tables::server(id));
    if (const auto mark = view.marks.find(id); mark != view.marks.end()) {
      verdict.require(tables::mark(id), mark->second.SerializeAsString());
      verdict.put(tables::mark(id), mark->second.SerializeAsString(), tables::kOrphanedMarkLifetime);
    }
    replica.store().commit(verdict, now);
    changed = true;
  }
  return changed;
}

}  // namespace

void fail_over(Replica& replica, Time now) {
  std::shared_ptr<const FleetView> view = replica.view();
  if (strike_off_the_dead(replica, *view, now)) view = replica.refresh(now);
  if (!replica.may_lease(now)) return;
  ServerChooser chooser(*view);
  bool changed = false;
  for (const FleetView::Zone& zone : view->zones) {
    if (view->server_of(zone) != nullptr) continue;
    Transaction grant;
    grant.require(tables::lease(zone.lease), zone.stored);
    grant.require(tables::server(zone.lease.server()), std::nullopt);
    if (zone.lease.queue().empty() && zone.lease.cell() >= replica.config().world.cell_count()) {
      // The grid has been made smaller.
      grant.erase(tables::lease(zone.lease));
      replica.store().commit(grant, now);
      continue;
    }
    if (unix_ms(now) < zone.lease.opens_unix_ms()) continue;
    v1::ServerStatus gone;
    gone.set_id(zone.lease.server());
    gone.set_region(zone.lease.region());
    const v1::ServerRecord* heir = chooser.for_zone(zone.lease, zone.seats, view->standby_for(gone));
    if (heir == nullptr ||
        (heir->status().build() == zone.lease.build() && unix_ms(now) < zone.lease.retries_unix_ms()))
      continue;
    grant.put(tables::lease(zone.lease), next_lease(zone.lease, *heir, now).SerializeAsString(),
              tables::kLeaseLifetime);
    replica.store().commit(grant, now);
    changed = true;
  }
  if (changed) replica.refresh(now);
}

}  // namespace reckon
