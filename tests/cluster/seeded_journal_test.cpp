// The journal's invariant under seeded faults. RECKON_SEEDS is as for the chaos test.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "cluster/seeds.h"
#include "placement/leases/moving.h"
#include "support/cluster/journal_watch.h"

namespace reckon::testing {
namespace {

constexpr int kJournalShards = 2;

class JournalTrial {
 public:
  explicit JournalTrial(uint64_t seed)
      : random_(seed), cluster_(settings(), 2 + static_cast<int>(random_.below(3)), seed) {
    for (uint32_t i = 0; i < 3; ++i) connect(i);
    await_protection();
    cluster_.run(from_seconds(random_.between(0.3F, 0.7F)));
    watch_.compare_folds();
    await_protection();
  }

  /// Returns what went wrong.
  std::vector<std::string> run(int faults) {
    // A checkpoint is at most an interval and a report old, and a second fault may hold reports up for as long as it
    // lasts.
    if (faults > 1) watch_.allow_losses(1s + kLongestFault);
    zone_ = world_zone(0, random_.below(cluster_.model().config().world.cell_count()));
    victims_ = {cluster_.owner_of(zone_), cluster_.standby_of(zone_)};
    if (random_.chance(0.5)) begin_a_move();
    for (ClusterPlayer& player : cluster_.players) player.start_measuring();
    const Time began = cluster_.now();
    std::vector<std::function<void()>> repairs;
    for (int i = 0; i < faults; ++i) {
      repairs.push_back(inject(*victims_[random_.below(victims_.size())]));
      cluster_.run(
          from_seconds(random_.between(0.01F, random_.chance(0.6) ? 0.9F : to_seconds(kLongestFault) / faults)));
    }
    note("the faults are over");
    for (const auto& repair : repairs) repair();
    for (Cluster::Server* server : stopping_) {
      cluster_.run_until([&] { return !server->node || !server->node->is_terminating(); }, 21s);
      if (!server->node) server->start();
    }
    cluster_.run(300ms);
    await_protection();
    cluster_.run(2s);
    // An edit is given up after some seconds.
    if (faults == 1 && cluster_.now() - began < 5500ms) watch_.expect_neighbours_messages(1800ms);
    watch_.count_entities();
    if (watch_.is_protected()) watch_.compare_folds();
    return cluster_.complaints;
  }

  [[nodiscard]] std::string story() const { return fmt::format("{}", fmt::join(cluster_.log, "\n")); }

 private:
  static constexpr Duration kLongestFault = 4s;

  SettingValues settings() {
    const std::array<std::array<double, 2>, 4> grids = {{{1, 1}, {2, 1}, {2, 1}, {2, 2}}};
    return {{"world.size_m", std::array{40.0, 40.0}},
            {"world.grid", grids[random_.below(grids.size())]},
            {"world.zone_capacity", 16.0},
            {"world.max_entities", 64.0}};
  }

  void connect(uint32_t number) {
    const std::array links = {"rtt=20ms", "rtt=100ms,jitter=10ms",
                              "rtt=150ms,jitter=30ms,loss=5%,duplicate=2%,reorder=2%"};
    const std::string name = "player-" + std::to_string(number);
    const ZoneId zone = world_zone(0, number % cluster_.model().config().world.cell_count());
    ClusterPlayer& player = cluster_.connect(name, cluster_.token_for(name, zone), links[random_.below(links.size())]);
    player.on_tick = [this, &player, goal = Vec3{20, 20, 0}]() mutable {
      if (random_.chance(0.05)) goal = random_.point_in({{14, 14, 0}, {26, 26, 0}});
      player.head_for(goal);
      if (random_.chance(0.02)) player.client.command({arena::kDash});
    };
  }

  void note(const std::string& what) {
    cluster_.log.push_back(fmt::format("{} ms: == {}", unix_ms(cluster_.now()) % 1'000'000, what));
  }

  void await_protection() {
    if (cluster_.run_until([&] { return watch_.is_protected(); }, 20s) >= 20s)
      cluster_.complain("some zone has no standby, or some player is not playing");
  }

  /// Returns at any point of it, and most often while the zone stands still or just after.
  void begin_a_move() {
    const Answer<v1::Lease> successor =
        request_move(*cluster_.replica, static_cast<uint64_t>(zone_), "", cluster_.now());
    if (!successor) return;
    note(fmt::format("zone {} is to move to {}", cell_of(zone_), successor->server()));
    victims_.push_back(&*std::ranges::find(cluster_.servers, successor->server(), &Cluster::Server::id));
    const HostedZone* hosted = nullptr;
    const auto is_frozen = [&] {
      return (hosted = victims_[0]->node->host().find(zone_)) == nullptr || hosted->is_frozen();
    };
    if (cluster_.run_until(is_frozen, from_seconds(random_.between(0, 1.5F))) > 0s)
      cluster_.run(5ms * random_.below(8));
  }

  /// Returns what ends it.
  std::function<void()> inject(Cluster::Server& server) {
    if (!server.node) return [] {};
    const auto restart = [&server] {
      server.unplugged = false;
      if (!server.node) server.start();
    };
    const auto set = [&](const std::string& what, auto& setting, auto value) -> std::function<void()> {
      note(server.id() + what);
      setting = value;
      return [&setting] { setting = {}; };
    };
    switch (random_.below(9)) {
      case 0:
      case 1:
        server.unplugged = random_.chance(0.3);
        note(server.id() + (server.unplugged ? " is lost with its machine" : " is killed"));
        server.crash();
        return restart;
      case 2:
        return set(" hangs", server.paused, true);
      case 3:
        return set(" is offline", server.offline, true);
      case 4: {
        const Cluster::Server* other = victims_[random_.below(victims_.size())];
        return set(" does not hear " + other->id(), server.deaf_to, other);
      }
      case 5:
        return set(" hears its peers late", server.peer_delay, from_seconds(random_.between(0.05F, 1)));
      case 6:
        note("datagrams between servers are lost and shuffled");
        cluster_.peer_loss = random_.between(0.02F, 0.3F);
        cluster_.peer_jitter = 30ms;
        return [this] { cluster_.peer_loss = 0, cluster_.peer_jitter = {}; };
      case 7:
        return set(" is cut from the matchmaker", server.cut_from_matchmaker, true);
      default:
        note("SIGTERM to " + server.id());
        server.node->terminate(20s);
        stopping_.push_back(&server);
        return [] {};
    }
  }

  Random random_;
  Cluster cluster_;
  JournalWatch watch_{cluster_};
  ZoneId zone_{};
  /// Its owner, its standby, and the target of its move.
  std::vector<Cluster::Server*> victims_;
  std::vector<Cluster::Server*> stopping_;
};

class SeededJournal : public ::testing::TestWithParam<int> {
 protected:
  static void run_seeds(int count, int faults) {
    const auto [first, last] = seed_range(count);
    for (uint64_t seed = first + GetParam(); seed <= last; seed += kJournalShards) {
      JournalTrial trial(seed);
      const std::vector<std::string> complaints = trial.run(faults);
      EXPECT_TRUE(complaints.empty()) << "RECKON_SEEDS=" << seed << ": " << complaints.front();
      if (first == last) fmt::print("{}\n", trial.story());
    }
  }
};

TEST_P(SeededJournal, OneFaultTakesNothingBack) { run_seeds(300, 1); }

TEST_P(SeededJournal, TwoFaultsLoseLittleAndTheRulesAreTold) { run_seeds(100, 2); }

INSTANTIATE_TEST_SUITE_P(Shards, SeededJournal, ::testing::Range(0, kJournalShards));

}  // namespace
}  // namespace reckon::testing
