#include "support/paper_fleet.h"

#include <sodium.h>

#include "placement/leases/leasing.h"
#include "placement/matches/match_making.h"
#include "placement/seats/player_name.h"
#include "placement/seats/seating.h"
#include "support/test_game.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

/// Some tests call the replicas from several threads.
Entropy& shared_entropy() {
  static class : public Entropy {
    void fill(MutableBytes bytes) override { randombytes_buf(bytes.data(), bytes.size()); }
  } entropy;
  return entropy;
}

}  // namespace

PaperFleet::PaperFleet(const SettingValues& settings, const std::vector<std::string>& regions,
                       std::unique_ptr<Store> given)
    : servers(regions.size()) {
  SettingValues of_world = settings;
  std::erase_if(of_world, [](const auto& setting) { return setting.first.starts_with("queues."); });
  model_ = make_model(of_world);
  queues.emplace("q", granted(Queue::read("q", settings, *model_)));
  restart_matchmakers(std::move(given));
  for (size_t i = 0; i < regions.size(); ++i) {
    v1::LinkRequest& report = servers[i].report;
    report.set_game(std::string(model_->definition().name));
    report.set_game_version(model_->definition().version);
    report.add_token_key_ids("k");
    v1::ServerStatus& status = *report.mutable_server();
    status.set_id("server-" + std::to_string(i));
    status.set_region(regions[i]);
    status.set_ws_url("ws://" + status.id());
    *status.add_addresses() = to_message({{127, 0, 0, 1}, static_cast<uint16_t>(1 + i), Address::Family::kIpv4});
  }
  run(2s);
}

void PaperFleet::run(Duration duration) {
  for (const Time end = now + duration; now < end;) {
    now += 200ms;
    for (Server& server : servers) {
      if (!server.silent) exchange(server);
    }
    reconcile_leases(*replica, now);
    keeper_->advance(events, now);
    if (matching) make_matches(*replica, queues.at("q"), events, now);
    other_replica->refresh(now);
  }
}

void PaperFleet::exchange(Server& server) const {
  server.orders = granted(server.link->report(server.report, now));
  auto& zones = *server.report.mutable_zones();
  for (const uint64_t id : server.orders.close()) {
    zones.erase(std::find_if(zones.begin(), zones.end(), [&](const auto& zone) { return zone.lease().zone() == id; }));
  }
  for (const v1::Grant& grant : server.orders.open()) *zones.Add()->mutable_lease() = grant.lease();
  server.report.clear_probes();
  for (const std::string& suspect : server.orders.probe()) server.report.add_probes()->set_server(suspect);
}

void PaperFleet::empty_the_store() { store->list(tables::kLeases, now + 101 * 365 * 24h); }

void PaperFleet::restart_matchmakers(std::unique_ptr<Store> given) {
  store = std::move(given);
  const Replica::Setup setup{*store, model_, "k", {}, sodium_cipher(), shared_entropy()};
  replica.emplace(setup);
  other_replica.emplace(setup);
  keeper_.emplace(*replica, queues);
  for (Server& server : servers) server.link.emplace(*replica);
}

void PaperFleet::replace(Server& server, const std::string& id) {
  server.link->lost(now);
  server.link.emplace(*replica);
  server.report.mutable_server()->set_id(id);
  server.report.clear_zones();
}

Answer<v1::JoinResponse> PaperFleet::join(const std::vector<std::string>& names, const std::string& region) {
  v1::JoinRequest request;
  request.set_player(names.front());
  request.mutable_party()->Add(names.begin() + 1, names.end());
  request.set_region(region);
  return join_world(*replica, request, now);
}

std::string PaperFleet::queue(const std::vector<std::string>& names, double skill,
                              const std::map<std::string, uint32_t>& latency_ms) {
  return granted(create_ticket(*replica, queues, ticket_request(names, skill, latency_ms), now)).id();
}

v1::Ticket PaperFleet::ticket(const std::string& id) { return granted(get_ticket(*other_replica, id, now)); }

int PaperFleet::zones_running() const {
  int count = 0;
  for (const Server& server : servers) count += server.report.zones_size();
  return count;
}

v1::ZoneStatus* PaperFleet::zone(const std::string& id) {
  for (Server& server : servers) {
    for (v1::ZoneStatus& zone : *server.report.mutable_zones()) {
      if (tables::hex(zone.lease().zone()) == id) return &zone;
    }
  }
  return nullptr;
}

PaperFleet::Server& PaperFleet::owner_of(const std::string& id) {
  return *std::ranges::find(servers, zone(id)->lease().server(),
                            [](const Server& each) { return each.report.server().id(); });
}

void PaperFleet::enter(const std::string& id, const std::string& name, uint32_t team) {
  zone(id)->add_players(static_cast<uint64_t>(player_id(name)));
  v1::PlayerStatus& player = *zone(id)->mutable_roster()->add_players();
  player.set_name(name);
  player.set_team(team);
}

void PaperFleet::leave(const std::string& id, const std::string& name) {
  auto& players = *zone(id)->mutable_players();
  players.erase(std::find(players.begin(), players.end(), static_cast<uint64_t>(player_id(name))));
}

void PaperFleet::finish(const std::string& id, const std::string& result) {
  v1::MatchResult& ending = *zone(id)->mutable_result();
  ending.set_zone(zone(id)->lease().zone());
  ending.set_queue("q");
  ending.set_result(result);
  ending.set_ended_unix_ms(unix_ms(now));
}

v1::CreateTicketRequest ticket_request(const std::vector<std::string>& names, double skill,
                                       const std::map<std::string, uint32_t>& latency_ms) {
  v1::CreateTicketRequest request;
  request.set_queue("q");
  for (const std::string& name : names) {
    v1::TicketPlayer& player = *request.add_players();
    player.set_name(name);
    player.set_skill(skill);
  }
  request.mutable_latency_ms()->insert(latency_ms.begin(), latency_ms.end());
  return request;
}

Admission admission_in(const std::string& connect_token) {
  const std::vector<uint8_t> bytes(connect_token.begin(), connect_token.end());
  return Admission::from_user_data(open_token(parse_token(bytes).value().sealed, {}, sodium_cipher()).value().user_data)
      .value();
}

}  // namespace reckon::testing
