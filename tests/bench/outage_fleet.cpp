#include "bench/outage_fleet.h"

#include <sched.h>

#include "os/files.h"
#include "support/paper_fleet.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

constexpr const char* kMatchmaker = "127.0.0.1:7400";

}  // namespace

void wait_until(const std::string& what, const std::function<bool()>& condition) {
  if (!eventually(condition)) throw std::runtime_error("gave up waiting until " + what);
}

OutageFleet::OutageFleet(const Plan& plan)
    : keys_(KeyRing::generate(system_entropy())),
      environment_{{"RECKON_KEY_FILE", scratch_.write("key", keys_.to_text())}, {"RECKON_METRICS", "127.0.0.1:0"}} {
  enter_own_network();
  redis.emplace();
  const std::string config = fmt::format(
      "[world]\nsize_m = [{0}, {0}]\ngrid = [{1}, {1}]\n[queues.q]\nbackfill = true\ngame.match_seconds = {2}\n",
      60 * plan.grid, plan.grid, plan.match_seconds);
  matchmaker_.emplace(reckon({"matchmaker", "--grpc", "0.0.0.0:7400", "--store", redis->url(), "--config",
                              scratch_.write("c.toml", config)}),
                      environment_);
  backend_.emplace(MatchmakerClient::Target{{kMatchmaker}, keys_.first(KeyUse::kBackend), "drill"});
  admin_.emplace(MatchmakerClient::Target{{kMatchmaker}, keys_.first(KeyUse::kAdmin), "drill"});
  for (int i = 0; i < plan.servers; ++i) add_server();
  const int cells = plan.grid * plan.grid;
  const int share = cells / plan.servers;
  const auto has_its_share = [&](const Process& server) { return metric_of(server, "reckon_zones") >= share; };
  wait_until("the zones were spread",
             [&] { return total("reckon_zones") == cells && std::ranges::all_of(servers, has_its_share); });
  for (int i = 0; i < plan.players; ++i) {
    const std::string name = fmt::format("player-{}", i);
    wait_until("a player had a seat", [&] { return !!join(name); });
    players.emplace_back(name, granted(join(name)).connect_token());
  }
  wait_until("the players were in", [&] { return total("reckon_players") == plan.players; });
}

void OutageFleet::add_server(const std::string& advertised_host) {
  const size_t server = servers.size();
  const std::string udp = server_host(server) + ":7410";
  servers.emplace_back(
      reckon({"zone", "--matchmaker", matchmaker_host(server) + ":7400", "--udp", udp, "--advertise-peer", udp,
              "--advertise", advertised_host.empty() ? udp : advertised_host + ":7410"}),
      environment_);
}

std::string OutageFleet::start_match() {
  v1::WatchTicketsRequest tickets;
  for (size_t number = players.size(); tickets.ids_size() < 2; ++number) {
    const v1::CreateTicketRequest request = ticket_request({fmt::format("player-{}", number)});
    tickets.add_ids(granted(backend_->call<v1::CreateTicketResponse>(request)).ticket().id());
  }
  v1::WatchTicketsResponse news;
  backend_->watch(tickets, news, false, [&] {
    for (const v1::Seat& seat : news.ticket().seats()) players.emplace_back(seat.player(), seat.connect_token());
    return true;
  });
  if (news.ticket().state() != v1::TICKET_STATE_SEATED) throw std::runtime_error("the match did not start");
  return news.ticket().match();
}

Process OutageFleet::start_bots(int count) const {
  return Process(reckon({"swarm", "--matchmaker", kMatchmaker, "--bots", std::to_string(count), "--duration", "10m",
                         "--behaviour", "wander"}),
                 environment_);
}

Answer<v1::JoinResponse> OutageFleet::join(const std::string& name) {
  v1::JoinRequest request;
  request.set_player(name);
  return backend_->join(request);
}

void OutageFleet::drain(size_t server) {
  v1::DrainRequest request;
  request.set_server(servers[server].logged("server"));
  granted(admin_->call<v1::DrainResponse>(request));
}

void OutageFleet::cut_from_matchmaker(size_t server) { drop_between(matchmaker_host(server), "127.0.0.0/8"); }
void OutageFleet::cut_from_players(size_t server) { drop_between(server_host(server), "127.0.0.1"); }
void OutageFleet::cut_apart(size_t server, size_t other) { drop_between(server_host(server), server_host(other)); }
void OutageFleet::mend_link_to_matchmaker(size_t server) {
  run_tool({"nft",
            fmt::format("insert rule ip drill cuts ip saddr {0} accept; insert rule ip drill cuts ip daddr {0} accept",
                        matchmaker_host(server))});
}

void OutageFleet::mend() { run_tool({"nft", "flush chain ip drill cuts"}); }

Answer<v1::GetMatchResponse> OutageFleet::match(const std::string& id) {
  v1::GetMatchRequest request;
  request.set_id(id);
  return backend_->call<v1::GetMatchResponse>(request);
}

v1::ListZonesResponse OutageFleet::zones() {
  Answer<v1::ListZonesResponse> answer = v1::ListZonesResponse();
  eventually([&] { return !!(answer = admin_->call<v1::ListZonesResponse>(v1::ListZonesRequest())); });
  return granted(answer);
}

size_t OutageFleet::server_of(const std::string& zone) {
  const v1::ListZonesResponse listed = zones();
  for (const v1::Zone& each : listed.zones()) {
    for (size_t server = 0; server < servers.size(); ++server) {
      if (each.id() == zone && each.server() == servers[server].logged("server")) return server;
    }
  }
  throw std::runtime_error("no server has the zone " + zone);
}

size_t OutageFleet::server_of(const Player& player) { return server_of(tables::hex(player.live.seen().zone)); }

int OutageFleet::total(const std::string& metric) const {
  double sum = 0;
  for (const Process& server : servers) sum += metric_of(server, metric);
  return static_cast<int>(sum);
}

}  // namespace reckon::testing
