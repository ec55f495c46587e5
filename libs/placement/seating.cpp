#include "placement/seating.h"

#include "placement/admitting.h"
#include "placement/leasing.h"
#include "placement/player_name.h"
#include "protocol/admission.h"

namespace reckon {
namespace {

/// A round ends early when another call seats the same player, or when an instance is opened.
constexpr int kMaxRounds = 8;

using Zones = std::vector<const FleetView::Zone*>;

v1::JoinResponse admit(Replica& replica, const FleetView& view, const FleetView::Zone& zone, const std::string& name,
                       Time now) {
  v1::JoinResponse response;
  response.set_connect_token(reckon::admit(replica, view, zone.lease, name, 0, now).connect_token);
  return response;
}

/// Those that look full come last, but are still tried: the view is a moment old.
Zones candidates(const FleetView& view, PlayerId player, uint64_t last_zone) {
  Zones zones;
  for (const FleetView::Zone& zone : view.zones) {
    if (FleetView::takes_players(view.server_of(zone))) zones.push_back(&zone);
  }
  std::ranges::sort(zones, {}, [&](const FleetView::Zone* zone) {
    Hash spread;
    spread.add(static_cast<uint64_t>(player) + zone->lease.cell());
    return std::tuple(zone->lease.zone() != last_zone, zone->seats >= zone->lease.capacity(), zone->lease.instance(),
                      spread.value());
  });
  return zones;
}

Commit take_seat(Replica& replica, const FleetView::Zone& zone, PlayerId player,
                 const std::optional<std::string>& whereabouts, Time now) {
  const uint64_t id = zone.lease.zone();
  const Duration lifetime = replica.config().session.token_lifetime;
  Transaction seat;
  seat.require(tables::whereabouts(player), whereabouts);
  // The view may be older than the store, which may have come back empty. A lease is restored only after its seats.
  seat.require(tables::lease(zone.lease), zone.stored);
  seat.limits.push_back({tables::seats(id), zone.lease.capacity()});
  if (const uint64_t before = tables::parse<v1::Whereabouts>(whereabouts).zone(); whereabouts && before != id) {
    seat.erase(tables::seat(before, player));
  }
  seat.put(tables::seat(id, player), "", lifetime);
  seat.put(tables::whereabouts(player), tables::whereabouts_value(id, false), lifetime);
  return replica.store().commit(seat, now);
}

bool open_next_instance(Replica& replica, const FleetView& view, Time now) {
  uint32_t instance = 0;
  for (const FleetView::Zone& zone : view.zones) {
    if (zone.lease.instance() == instance && view.server_of(zone) != nullptr) ++instance;
  }
  return std::cmp_less(instance, replica.config().world.max_instances) && lease_instance(replica, instance, now);
}

}  // namespace

Answer<v1::JoinResponse> join_world(Replica& replica, const v1::JoinRequest& request, Time now) {
  if (auto refusal = check_player_name("player", request.player())) return *refusal;
  const PlayerId player = player_id(request.player());
  for (int round = 0; round < kMaxRounds; ++round) {
    const std::shared_ptr<const FleetView> view = replica.view();
    const std::optional<std::string> stored = replica.store().get_one(tables::whereabouts(player), now);
    const auto whereabouts = tables::parse<v1::Whereabouts>(stored);
    const FleetView::Zone* home = view->zone(whereabouts.zone());
    if (home != nullptr && whereabouts.playing() && view->server_of(*home) != nullptr) {
      if (view->server_of(*home)->linked()) return admit(replica, *view, *home, request.player(), now);
      return Refusal{Refusal::Code::kUnavailable, "the player's zone server is not answering"};
    }

    const Zones zones = candidates(*view, player, whereabouts.zone());
    Commit outcome = Commit::kOverLimit;
    for (auto zone = zones.begin(); zone != zones.end() && outcome == Commit::kOverLimit; ++zone) {
      outcome = take_seat(replica, **zone, player, stored, now);
      if (outcome == Commit::kDone) return admit(replica, *view, **zone, request.player(), now);
    }
    if (outcome == Commit::kConflict) replica.refresh(now);
    if (replica.view() != view || open_next_instance(replica, *view, now)) continue;
    if (!replica.settled(now)) return Refusal{Refusal::Code::kUnavailable, "the fleet is still reporting in"};
    const bool running = std::ranges::any_of(view->zones, [&](const FleetView::Zone& zone) {
      return view->server_of(zone) != nullptr && view->server_of(zone)->linked();
    });
    if (!running) return Refusal{Refusal::Code::kUnavailable, "no zone server is running"};
    return Refusal{Refusal::Code::kFull, zones.empty() ? "the zone servers are overloaded" : "the world is full"};
  }
  return Refusal{Refusal::Code::kUnavailable, "the player's seat kept changing; try again"};
}

}  // namespace reckon
