#include "bench/outages.h"

#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "bench/outage_fleet.h"
#include "support/paper_fleet.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

using std::this_thread::sleep_for;
using Player = OutageFleet::Player;
/// How many of each thing were lost. All must be zero.
using Losses = std::vector<std::pair<std::string, int64_t>>;

/// For handoffs, checkpoints and rebalancing to be over before an outage.
constexpr Duration kCalm = 4s;
/// For the damage to show after one: longer than a session's time-out.
constexpr Duration kAftermath = 15s;

bool is_out(const Player& player) { return !player.live.seen().playing || player.live.seen().resuming; }
bool was_rolled_back(const Player& player) { return player.live.seen().recoveries > 0; }
bool has_stood_down(const Process& server) { return server.err().find("stood down") != std::string::npos; }

v1::MatchState state_of(OutageFleet& fleet, const std::string& match) {
  const Answer<v1::GetMatchResponse> answer = fleet.match(match);
  return answer ? answer->match().state() : v1::MATCH_STATE_UNSPECIFIED;
}

Losses losses_with_match(OutageFleet& fleet, const std::string& match) {
  sleep_for(kAftermath);
  return {{"zones restored", fleet.total("reckon_failovers_total")},
          {"servers stood down", std::ranges::count_if(fleet.servers, has_stood_down)},
          {"matches ended", state_of(fleet, match) != v1::MATCH_STATE_RUNNING},
          {"players rolled back", std::ranges::count_if(fleet.players, was_rolled_back)},
          {"players out", std::ranges::count_if(fleet.players, is_out)}};
}

Losses cut_all_from_matchmaker(Duration length) {
  OutageFleet fleet({});
  const std::string match = fleet.start_match();
  sleep_for(kCalm);
  for (size_t server = 0; server < fleet.servers.size(); ++server) OutageFleet::cut_from_matchmaker(server);
  sleep_for(length);
  // Servers that were cut at one instant retry in step, which those of a real fleet do not.
  for (size_t server = 0; server < fleet.servers.size(); ++server, sleep_for(1500ms))
    OutageFleet::mend_link_to_matchmaker(server);
  return losses_with_match(fleet, match);
}

Losses stall_redis_with_a_straggler() {
  OutageFleet fleet({});
  const std::string match = fleet.start_match();
  sleep_for(kCalm);
  const size_t straggler = fleet.server_of(match);
  fleet.redis->signal(SIGSTOP);
  sleep_for(60s);
  OutageFleet::cut_from_matchmaker(straggler);
  sleep_for(5s);
  fleet.redis->signal(SIGCONT);
  sleep_for(2500ms);
  OutageFleet::mend();
  return losses_with_match(fleet, match);
}

// Server 0 is on the island. Its own players cannot reach it, and so are not counted.
Losses make_an_island() {
  OutageFleet fleet({});
  sleep_for(kCalm);
  std::vector<const Player*> mainland;
  for (const Player& player : fleet.players) {
    if (fleet.server_of(player) != 0) mainland.push_back(&player);
  }
  OutageFleet::cut_from_players(0);
  for (const size_t server : {1, 2}) {
    OutageFleet::cut_from_matchmaker(server);
    OutageFleet::cut_apart(0, server);
  }
  sleep_for(23s);
  OutageFleet::mend();
  sleep_for(kAftermath);
  return {
      {"zones taken by the island", std::lround(metric_of(fleet.servers[0], "reckon_failovers_total"))},
      {"healthy servers stood down", has_stood_down(fleet.servers[1]) + has_stood_down(fleet.servers[2])},
      {"their players rolled back", std::ranges::count_if(mainland, [](auto* one) { return was_rolled_back(*one); })},
      {"their players out", std::ranges::count_if(mainland, [](auto* one) { return is_out(*one); })}};
}

Losses rejoin_while_cut() {
  OutageFleet fleet({.players = 30});
  const std::string match = fleet.start_match();
  sleep_for(kCalm);
  const size_t server = fleet.server_of(match);
  const Player& player =
      *std::ranges::find_if(fleet.players, [&](auto& one) { return fleet.server_of(one) == server; });
  const LivePlayer::Seen before = player.live.seen();
  OutageFleet::cut_from_matchmaker(server);
  sleep_for(35s);
  // It may be told to wait until the link is back, but not be given another character.
  Answer<v1::JoinResponse> seat = fleet.join(player.name);
  OutageFleet::mend();
  wait_until("the player had a seat", [&] { return seat || (seat = fleet.join(player.name)); });
  const LivePlayer again(seat->connect_token());
  const bool same = again.gets_in() && again.seen().zone == before.zone && again.seen().entity == before.entity;
  sleep_for(kAftermath);
  const v1::Match after = granted(fleet.match(match)).match();
  return {{"characters lost", !same},
          {"matches ended", after.state() != v1::MATCH_STATE_RUNNING},
          {"match players marked as left", std::ranges::count_if(after.players(), &v1::MatchPlayer::left)}};
}

// The older store may have lost a result, but must not come to hold another.
Losses restart_redis_from_a_snapshot(Duration after) {
  OutageFleet fleet({.players = 0, .match_seconds = 12});
  std::map<std::string, v1::Match> first;
  for (int i = 0; i < 3; ++i) first[fleet.start_match()];
  sleep_for(1s);
  if (fleet.redis->ask({"SAVE"}) != "OK\n") throw std::runtime_error("Redis did not save");
  for (auto& [id, match] : first) {
    wait_until("a match finished", [&] { return state_of(fleet, id) == v1::MATCH_STATE_FINISHED; });
    match = granted(fleet.match(id)).match();
  }
  wait_until("the matches closed", [&] { return fleet.total("reckon_zones") == 9; });
  sleep_for(after);
  fleet.redis->kill();
  fleet.redis->start();
  bool ran_again = false;
  for (int look = 0; look < 100; ++look, sleep_for(250ms)) ran_again |= fleet.total("reckon_zones") > 9;
  int unfinished = 0;
  int other_results = 0;
  for (const auto& [id, match] : first) {
    const Answer<v1::GetMatchResponse> now = fleet.match(id);
    if (!now && now.error().code == Refusal::Code::kNotFound) continue;
    const v1::Match second = granted(now).match();
    unfinished += second.state() != v1::MATCH_STATE_FINISHED;
    other_results += second.state() == v1::MATCH_STATE_FINISHED && second.result() != match.result();
  }
  return {{"any ran again", ran_again},
          {"matches running or abandoned", unfinished},
          {"matches with another result", other_results}};
}

Losses stall_redis_in_a_drain() {
  constexpr int kBots = 24;
  OutageFleet fleet({.players = 0});
  const Process bots = fleet.start_bots(kBots);
  const auto spare_seats = [&] {
    const v1::ListZonesResponse listed = fleet.zones();
    int seats = 0;
    for (const v1::Zone& zone : listed.zones()) seats += static_cast<int>(zone.seats_used());
    return std::abs(seats - kBots);
  };
  wait_until("each bot had one seat", [&] { return fleet.total("reckon_players") == kBots && spare_seats() == 0; });
  fleet.drain(0);
  sleep_for(300ms);
  fleet.redis->signal(SIGSTOP);
  sleep_for(10s);
  fleet.redis->signal(SIGCONT);
  sleep_for(3s);
  // The best of several looks, since a bot that is crossing has two seats or none. All come before a seat could lapse.
  int wrong_seats = spare_seats();
  int missing = kBots;
  for (int look = 0; look < 20; ++look, sleep_for(250ms)) {
    wrong_seats = std::min(wrong_seats, spare_seats());
    missing = std::min(missing, std::abs(kBots - fleet.total("reckon_players")));
  }
  return {{"seats more or fewer than players", wrong_seats}, {"players out", missing}};
}

Losses add_an_unreachable_server() {
  OutageFleet fleet({.servers = 2});
  sleep_for(kCalm);
  fleet.add_server(kDeadAddress);
  wait_until("it was linked", [&] { return fleet.total("reckon_matchmaker_linked") == 3; });
  fleet.drain(0);
  sleep_for(45s);
  return {{"players out", std::ranges::count_if(fleet.players, is_out)},
          {"players rolled back", std::ranges::count_if(fleet.players, was_rolled_back)},
          {"players left on the drained server", std::lround(metric_of(fleet.servers[0], "reckon_players"))}};
}

// Of five servers, so that most are left. A server's standby is the next by id.
Losses cut_a_server_and_its_standby() {
  OutageFleet fleet({.servers = 5, .grid = 1, .players = 50});
  sleep_for(kCalm);
  std::map<std::string, size_t> by_id;
  for (size_t server = 0; server < fleet.servers.size(); ++server)
    by_id[fleet.servers[server].logged("server")] = server;
  const size_t owner = fleet.server_of(fleet.players.front());
  const auto next = by_id.upper_bound(fleet.servers[owner].logged("server"));
  const size_t standby = (next == by_id.end() ? by_id.begin() : next)->second;
  for (const size_t server : {owner, standby}) {
    OutageFleet::cut_from_matchmaker(server);
    OutageFleet::cut_from_players(server);
    for (size_t other = 0; other < fleet.servers.size(); ++other) {
      if (other != owner && other != standby) OutageFleet::cut_apart(server, other);
    }
  }
  sleep_for(35s);
  const size_t now = fleet.server_of(fleet.players.front());
  return {{"zones not restored", now == owner || now == standby},
          {"players out", std::ranges::count_if(fleet.players, is_out)}};
}

struct Outage {
  std::string_view name;
  Losses (*run)();
};

constexpr auto kOutages = std::to_array<Outage>({
    {"outage-cut-65s", [] { return cut_all_from_matchmaker(65s); }},
    {"outage-redis-65s", stall_redis_with_a_straggler},
    {"outage-cut-35s", [] { return cut_all_from_matchmaker(35s); }},
    {"outage-rejoin", rejoin_while_cut},
    {"outage-advertise", add_an_unreachable_server},
    {"outage-island", make_an_island},
    // Before and after the 30 s for which a server remembers the leases that it has heard of.
    {"outage-snapshot-32s", [] { return restart_redis_from_a_snapshot(32s); }},
    {"outage-snapshot-0s", [] { return restart_redis_from_a_snapshot(0s); }},
    {"outage-standby", cut_a_server_and_its_standby},
    {"outage-seats", stall_redis_in_a_drain},
});

bool holds(const Outage& outage) try {
  const Losses losses = outage.run();
  const bool held = std::ranges::all_of(losses, [](const auto& loss) { return loss.second == 0; });
  std::vector<std::string> parts;
  for (const auto& [what, count] : losses) parts.push_back(fmt::format("{}: {}", what, count));
  fmt::print("| {} | {} | {} |\n", outage.name, held ? "ok" : "FAILED", fmt::join(parts, ", "));
  return held;
} catch (const std::exception& error) {
  fmt::print("| {} | FAILED to run | {} |\n", outage.name, error.what());
  return false;
}

/// In a process of its own, for the sake of its namespace.
void start_outage(const Outage& outage) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const bool held = holds(outage);
  std::fflush(stdout);
  _exit(held ? 0 : 1);
}

bool next_to_end_held() {
  int status = 0;
  wait(&status);
  if (WIFSIGNALED(status)) fmt::print("| an outage | FAILED to run | signal {} |\n", WTERMSIG(status));
  return status == 0;
}

}  // namespace

bool run_outages(const std::string& only, int jobs) {
  const auto is_chosen = [&](const Outage& outage) { return outage.name.find(only) != std::string_view::npos; };
  if (std::ranges::none_of(kOutages, is_chosen)) return true;
  if (geteuid() != 0) {
    fmt::print("The outages are skipped: they make network namespaces, which only root may do.\n");
    return true;
  }
  fmt::print("| outage | outcome | lost |\n");
  bool held = true;
  int running = 0;
  for (const Outage& outage : kOutages) {
    if (!is_chosen(outage)) continue;
    for (; running >= jobs; --running) held &= next_to_end_held();
    start_outage(outage);
    ++running;
  }
  for (; running > 0; --running) held &= next_to_end_held();
  return held;
}

}  // namespace reckon::testing
