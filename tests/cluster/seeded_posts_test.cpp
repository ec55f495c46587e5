// Trades, loot, kills and chat on a grid of 3 by 3, under seeded faults. RECKON_SEEDS is as for the chaos test.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <list>

#include "cluster/mishaps.h"
#include "cluster/seeds.h"
#include "support/market.h"

namespace reckon::testing {
namespace {

constexpr int kTradeShards = 2;

class TradeTrial {
 public:
  /// With one server, no zone has a standby.
  TradeTrial(uint64_t seed, int servers)
      : random_(seed),
        cluster_({{"world.size_m", std::array{45.0, 45.0}},
                  {"world.grid", std::array{3.0, 3.0}},
                  {"world.view_radius_m", 8.0},
                  {"world.zone_capacity", 16.0},
                  {"world.max_entities", 64.0},
                  {"game.slots", double{kSlots}}},
                 servers, seed, 5ms, bazaar::server_game()),
        market_(cluster_.cipher(), kLinks[random_.below(kLinks.size())], kSlots) {
    for (uint8_t number = 0; number < kTraders; ++number) connect(number);
    cluster_.on_step = [this] {
      for (const auto& bot : market_.bots) bot->wake(cluster_.now());
    };
    await(servers > 1);
    market_.set_open(true);
    cluster_.run(from_seconds(random_.between(0.7F, 1.5F)));
  }

  void suffer_a_fault() {
    await(true);
    Mishaps(cluster_, random_).befall(1);
  }

  void restart_the_only_server() {
    cluster_.servers.front().crash();
    cluster_.run(from_seconds(random_.between(0, 1)));
    cluster_.servers.front().start();
    cluster_.run(3s);
  }

  /// Returns what went wrong. Chat counts only if no client's stream was lost.
  std::vector<std::string> close(bool streams_last = true) {
    cluster_.run(700ms);
    market_.set_open(false);
    std::vector<std::string> faults;
    const auto is_right = [&] {
      faults = market_.audit();
      std::erase_if(faults, [&](const std::string& fault) { return !streams_last && fault.ends_with("heard"); });
      return faults.empty() && posts_waiting() == 0;
    };
    // It must be right twice running, since wishes and answers may still be on their way.
    for (int right = 0, rounds = 0; right < 2 && rounds < 50; ++rounds) {
      cluster_.run(500ms);
      right = is_right() ? right + 1 : 0;
    }
    if (posts_waiting() > 0) faults.emplace_back("some posts are still waiting");
    faults.insert(faults.end(), cluster_.complaints.begin(), cluster_.complaints.end());
    return faults;
  }

  [[nodiscard]] const Market& market() const { return market_; }
  [[nodiscard]] std::string story() const { return fmt::format("{}", fmt::join(cluster_.log, "\n")); }

 private:
  static constexpr int kSlots = 6;
  static constexpr int kTraders = 5;
  static constexpr std::array kLinks = {"rtt=20ms", "rtt=100ms,jitter=10ms", "rtt=150ms,jitter=30ms,loss=5%"};

  struct Socket final : DatagramSink {
    Socket(Cluster& owner, uint8_t number) : cluster(owner), address{{192, 0, 2, number}, 1, Address::Family::kIpv4} {}
    void send(const Address& to, Bytes datagram) override { cluster.carry(address, to, datagram); }
    Cluster& cluster;
    Address address;
  };

  void connect(uint8_t number) {
    Socket& socket = sockets_.emplace_back(cluster_, number);
    const std::string token = cluster_.token_for("trader-" + std::to_string(number), world_zone(0, random_.below(9)));
    Bot& bot = market_.add(bytes_of(token), socket, random_.next(), cluster_.now());
    cluster_.strangers.emplace_back(
        socket.address, [this, &bot](const Address& from, Bytes bytes) { bot.arrive(from, bytes, cluster_.now()); });
  }

  void await(bool standbys) {
    const auto is_protected = [&](const HostedZone* hosted) {
      return hosted != nullptr && hosted->journal().is_caught_up(cluster_.now()) && !hosted->is_moving();
    };
    const auto is_ready = [&] {
      for (uint32_t cell = 0; standbys && cell < 9; ++cell) {
        if (!is_protected(cluster_.hosted(world_zone(0, cell)))) return false;
      }
      return market_.is_ready();
    };
    if (cluster_.run_until(is_ready, 20s) >= 20s) cluster_.complain("some zone has no standby, or some trader no bag");
  }

  size_t posts_waiting() {
    size_t count = 0;
    for (uint32_t cell = 0; cell < 9; ++cell) {
      const HostedZone* hosted = cluster_.hosted(world_zone(0, cell));
      count += hosted != nullptr ? hosted->zone().census().posts : 1;
    }
    return count;
  }

  Random random_;
  Cluster cluster_;
  std::list<Socket> sockets_;
  Market market_;
};

class SeededTrade : public ::testing::TestWithParam<int> {
 protected:
  static void run_seeds(int count, int least_servers, int most_servers, const auto& play) {
    const auto [first, last] = seed_range(count);
    std::array<int64_t, 5> totals{};
    for (uint64_t seed = first + GetParam(); seed <= last; seed += kTradeShards) {
      TradeTrial trial(seed,
                       least_servers + static_cast<int>(seed / kTradeShards % (most_servers - least_servers + 1)));
      const std::vector<std::string> faults = play(trial);
      EXPECT_TRUE(faults.empty()) << "RECKON_SEEDS=" << seed << ": " << faults.front();
      if (first == last) fmt::print("{}\n{}\n", trial.story(), fmt::join(faults, "\n"));
      totals[0] += trial.market().total(&bazaar::Player::gifts);
      totals[1] += trial.market().total(&bazaar::Player::returns);
      totals[2] += trial.market().total(&bazaar::Player::loots);
      totals[3] += trial.market().total(&bazaar::Player::kills);
      totals[4] += static_cast<int64_t>(trial.market().measured().zone_changes);
    }
    fmt::print("gifts, returns, loots, kills and crossings: {}\n", fmt::join(totals, ", "));
    EXPECT_TRUE(first == last || std::ranges::min(totals) > 0);
  }
};

TEST_P(SeededTrade, OneFaultLosesAndRepeatsNothing) {
  run_seeds(60, 2, 4, [](TradeTrial& trial) {
    trial.suffer_a_fault();
    return trial.close();
  });
}

TEST_P(SeededTrade, ALoneServerThatGoesBackToItsCheckpointsKeepsEveryItem) {
  run_seeds(20, 1, 1, [](TradeTrial& trial) {
    trial.restart_the_only_server();
    return trial.close(false);
  });
}

INSTANTIATE_TEST_SUITE_P(Shards, SeededTrade, ::testing::Range(0, kTradeShards));

}  // namespace
}  // namespace reckon::testing
