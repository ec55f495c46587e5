#include "placement/server_link.h"

#include "placement/player_name.h"
#include "transport/token.h"

namespace reckon {
namespace {

constexpr Duration kRenewInterval = 10s;
constexpr size_t kMaxServerIdBytes = 64;

}  // namespace

std::optional<Refusal> ServerLink::check(const v1::LinkRequest& request) const {
  const GameDefinition& game = replica_.setup.model->definition();
  const auto& addresses = request.server().addresses();
  if (auto refusal = check_text("server.id", request.server().id(), kMaxServerIdBytes)) return refusal;
  if (addresses.empty() || std::cmp_greater(addresses.size(), kMaxTokenAddresses) ||
      !std::ranges::all_of(addresses, [](const auto& address) { return from_message(address).has_value(); })) {
    return Refusal{Refusal::Code::kInvalid, "server.addresses must hold 1 to 32 addresses, each with a port"};
  }
  if (request.game() != game.name || request.game_version() != game.version) {
    return Refusal{Refusal::Code::kWrongState,
                   fmt::format("the matchmaker runs {} version {}", game.name, game.version)};
  }
  if (std::ranges::count(request.token_key_ids(), replica_.setup.token_key_id) == 0) {
    return Refusal{Refusal::Code::kWrongState,
                   "the key file lacks token key " + replica_.setup.token_key_id + ", which the matchmaker uses"};
  }
  return std::nullopt;
}

Answer<v1::LinkResponse> ServerLink::report(const v1::LinkRequest& request, Time now) {
  if (auto refusal = check(request)) return *refusal;
  v1::LinkResponse response;
  if (request.leaving()) {
    leave(request, now);
    return response;
  }
  const std::string& id = request.server().id();
  const bool first = !record_;
  *record_.emplace().mutable_status() = request.server();
  record_->set_linked(true);
  Transaction heartbeat;
  heartbeat.put(tables::server(id), record_->SerializeAsString(), tables::kServerLifetime);
  replica_.store().commit(heartbeat, now);

  std::vector<Ref> places;
  for (const v1::ZoneStatus& zone : request.zones()) places.push_back(tables::lease(zone.lease()));
  const std::vector<std::optional<std::string>> stored = replica_.store().get(places, now);
  std::unordered_set<uint64_t> running;
  for (int i = 0; i < request.zones_size(); ++i) {
    running.insert(request.zones(i).lease().zone());
    if (!hold(request.zones(i), stored[i], now)) response.add_close(request.zones(i).lease().zone());
  }
  std::erase_if(rosters_, [&](const auto& roster) { return !running.contains(roster.first); });

  // So that a join made the moment that the server says it is ready already finds it.
  const std::shared_ptr<const FleetView> view = first ? replica_.refresh(now) : replica_.view();
  for (const FleetView::Zone& zone : view->zones) {
    if (zone.lease.server() == id && !running.contains(zone.lease.zone())) *response.add_open() = zone.lease;
  }
  const Bytes description = replica_.setup.model->description();
  if (!response.open().empty()) response.set_description(description.data(), description.size());
  return response;
}

bool ServerLink::hold(const v1::ZoneStatus& zone, const std::optional<std::string>& stored, Time now) {
  if (stored && tables::parse<v1::Lease>(stored).zone() != zone.lease().zone()) return false;
  Roster& roster = rosters_[zone.lease().zone()];
  const bool renew = !stored || now - roster.renewed >= kRenewInterval;
  // Seats come first, so that a restored zone is never seen without the players in it.
  update_seats(zone, roster, renew, now);
  if (!renew) return true;
  Transaction renewal;
  renewal.require(tables::lease(zone.lease()), stored);
  renewal.put(tables::lease(zone.lease()), zone.lease().SerializeAsString(), tables::kLeaseLifetime);
  if (replica_.store().commit(renewal, now) == Commit::kDone) roster.renewed = now;
  return true;
}

void ServerLink::update_seats(const v1::ZoneStatus& zone, Roster& roster, bool renew, Time now) {
  const uint64_t id = zone.lease().zone();
  const std::string here = tables::whereabouts_value(id, true);
  std::unordered_set<PlayerId> present;
  Transaction seats;
  for (const uint64_t number : zone.players()) {
    const PlayerId player{number};
    present.insert(player);
    if (!renew && roster.players.contains(player)) continue;
    seats.put(tables::seat(id, player), "", tables::kPlayingLifetime);
    seats.put(tables::whereabouts(player), here, tables::kPlayingLifetime);
  }
  for (const PlayerId player : roster.players) {
    if (present.contains(player)) continue;
    seats.erase(tables::seat(id, player));
    // By now it may have a seat somewhere else.
    Transaction departure;
    departure.require(tables::whereabouts(player), here);
    departure.erase(tables::whereabouts(player));
    replica_.store().commit(departure, now);
  }
  if (!seats.writes.empty()) replica_.store().commit(seats, now);
  roster.players = std::move(present);
}

void ServerLink::leave(const v1::LinkRequest& request, Time now) {
  Transaction goodbye;
  goodbye.erase(tables::server(request.server().id()));
  replica_.store().commit(goodbye, now);
  record_.reset();
  replica_.refresh(now);
}

void ServerLink::lost(Time now) {
  if (!record_) return;
  // Unless it has already reported through another stream.
  Transaction unlink;
  const Ref ref = tables::server(record_->status().id());
  unlink.require(ref, record_->SerializeAsString());
  record_->set_linked(false);
  unlink.put(ref, record_->SerializeAsString(), tables::kServerLifetime);
  replica_.store().commit(unlink, now);
}

}  // namespace reckon
