#include <gtest/gtest.h>

#include <thread>

#include "common/system.h"
#include "placement/fleet_totals.h"
#include "placement/leasing.h"
#include "placement/memory_store.h"
#include "placement/player_name.h"
#include "placement/seating.h"
#include "placement/server_link.h"
#include "protocol/admission.h"
#include "support/test_game.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

using Code = Refusal::Code;

/// A matchmaker and zone servers that obey it, with no sockets, on virtual time.
class Fleet {
 public:
  struct Server {
    v1::LinkRequest report;
    std::optional<ServerLink> link;
    bool silent = false;
  };

  explicit Fleet(SettingValues settings, int server_count = 1)
      : model_(make_model(std::move(settings))), servers(server_count) {
    for (int i = 0; i < server_count; ++i) {
      v1::LinkRequest& report = servers[i].report;
      report.set_game("arena");
      report.set_game_version(1);
      report.add_token_key_ids("k");
      report.mutable_server()->set_id("server-" + std::to_string(i));
      *report.mutable_server()->add_addresses() =
          to_message({{127, 0, 0, 1}, static_cast<uint16_t>(1 + i), Address::Family::kIpv4});
    }
    restart_matchmaker();
    run(2s);
  }

  /// With an empty store.
  void restart_matchmaker() {
    store_ = std::make_unique<MemoryStore>();
    replica.emplace(Replica::Setup{*store_, model_, "k", {}, sodium_cipher(), system_entropy()});
    for (Server& server : servers) server.link.emplace(*replica);
  }

  void run(Duration duration) {
    for (const Time end = now + duration; now < end; now += 200ms) {
      for (Server& server : servers) {
        if (!server.silent) obey(server, *server.link->report(server.report, now));
      }
      tend_leases(*replica, now);
    }
  }

  Answer<v1::JoinResponse> join(const std::string& name) {
    v1::JoinRequest request;
    request.set_player(name);
    return join_world(*replica, request, now);
  }

  static PrivateToken opened(const Answer<v1::JoinResponse>& answer) {
    if (!answer) throw std::runtime_error(answer.error().message);
    const std::vector<uint8_t> bytes(answer->connect_token().begin(), answer->connect_token().end());
    return open_token(parse_token(bytes).value().sealed, {}, sodium_cipher()).value();
  }
  ZoneId zone_for(const std::string& name) { return Admission::from_user_data(opened(join(name)).user_data)->zone; }

  [[nodiscard]] int zones_running() const {
    int count = 0;
    for (const Server& server : servers) count += server.report.zones_size();
    return count;
  }

 private:
  static void obey(Server& server, const v1::LinkResponse& orders) {
    auto& zones = *server.report.mutable_zones();
    for (const uint64_t id : orders.close()) {
      zones.erase(
          std::find_if(zones.begin(), zones.end(), [&](const auto& zone) { return zone.lease().zone() == id; }));
    }
    for (const v1::Grant& grant : orders.open()) *zones.Add()->mutable_lease() = grant.lease();
    server.report.clear_probes();
    for (const std::string& suspect : orders.probe()) server.report.add_probes()->set_server(suspect);
  }

  std::shared_ptr<const Model> model_;
  std::unique_ptr<MemoryStore> store_;

 public:
  Time now{1'800'000'000s};
  std::optional<Replica> replica;
  std::vector<Server> servers;
};

TEST(Seating, ATokenNamesThePlayerItsZoneAndThatZonesServer) {
  Fleet fleet({});
  const PrivateToken token = Fleet::opened(fleet.join("Zoë \"<b>\""));
  const Admission admission = *Admission::from_user_data(token.user_data);
  EXPECT_EQ(admission.name, "Zoë \"<b>\"");
  EXPECT_EQ(admission.zone, ZoneId{fleet.servers[0].report.zones(0).lease().zone()});
  EXPECT_EQ(token.terms.servers.at(0).port, 1);
  EXPECT_EQ(token.terms.timeout_s, 10);
}

TEST(Seating, ABadNameIsRefused) {
  Fleet fleet({});
  for (const std::string& name :
       {std::string(), std::string(65, 'a'), std::string("a\nb"), std::string("\xFF"), std::string("\xC2\x9B")}) {
    const auto answer = fleet.join(name);
    ASSERT_FALSE(answer);
    EXPECT_EQ(answer.error().code, Code::kInvalid);
    EXPECT_TRUE(answer.error().message.starts_with("player "));
  }
  EXPECT_TRUE(fleet.join(std::string(64, 'a')));
}

TEST(Seating, ContentionIsNotTakenForExhaustionAndNoSeatIsGivenTwice) {
  for (const auto& [joins, seats] : {std::pair{200, 200}, std::pair{300, 50}}) {
    Fleet fleet({{"world.zone_capacity", static_cast<double>(seats)}});
    std::atomic<int> seated = 0;
    std::atomic<int> full = 0;
    std::vector<std::jthread> callers(joins);
    for (int i = 0; i < joins; ++i) {
      callers[i] = std::jthread([&, i] {
        const auto answer = fleet.join("player-" + std::to_string(i));
        seated += answer ? 1 : 0;
        full += !answer && answer.error().code == Code::kFull ? 1 : 0;
      });
    }
    callers.clear();
    EXPECT_EQ(seated, seats);
    EXPECT_EQ(full, joins - seats);
  }
}

TEST(Seating, ASeatLapsesWithItsTokenUnlessThePlayerArrivesAndIsFreedWhenThePlayerLeaves) {
  Fleet fleet({{"world.zone_capacity", 1.0}, {"session.token_lifetime_ms", 5000.0}});
  ASSERT_TRUE(fleet.join("absent"));
  EXPECT_TRUE(fleet.join("absent")) << "asking twice takes one seat";
  EXPECT_FALSE(fleet.join("next"));
  fleet.run(5s);
  ASSERT_TRUE(fleet.join("next"));

  v1::ZoneStatus& zone = *fleet.servers[0].report.mutable_zones(0);
  zone.add_players(static_cast<uint64_t>(player_id("next")));
  fleet.run(5min);
  EXPECT_FALSE(fleet.join("third"));
  EXPECT_TRUE(fleet.join("next"));
  zone.clear_players();
  fleet.run(200ms);
  EXPECT_TRUE(fleet.join("third"));
}

TEST(Seating, InstancesOpenOnlyAsTheyAreNeededAndUpToTheLimit) {
  Fleet fleet({{"world.zone_capacity", 2.0}, {"world.max_instances", 2.0}}, 2);
  const ZoneId first = fleet.zone_for("a");
  EXPECT_EQ(fleet.zone_for("b"), first);
  fleet.run(1s);
  EXPECT_EQ(fleet.zones_running(), 1);
  const ZoneId second = fleet.zone_for("c");
  EXPECT_NE(second, first);
  EXPECT_EQ(fleet.zone_for("d"), second);
  EXPECT_EQ(fleet.join("e").error().code, Code::kFull);
  EXPECT_EQ(fleet.zone_for("a"), first);
  fleet.run(1s);
  EXPECT_EQ(fleet.servers[0].report.zones_size(), 1);
  EXPECT_EQ(fleet.servers[1].report.zones_size(), 1);
}

TEST(Seating, NobodyIsSentToAServerThatIsOverloadedOrUnlinked) {
  Fleet fleet({});
  fleet.servers[0].report.mutable_server()->set_refusing(true);
  fleet.run(200ms);
  EXPECT_EQ(fleet.join("a").error().message, "the zone servers are overloaded");
  fleet.servers[0].link->lost(fleet.now);
  fleet.servers[0].silent = true;
  fleet.run(200ms);
  EXPECT_EQ(fleet.join("a").error().code, Code::kUnavailable);
}

TEST(Leases, AGridIsSpreadOverTheServers) {
  const Fleet fleet({{"world.grid", std::array{3.0, 2.0}}}, 2);
  EXPECT_EQ(fleet.servers[0].report.zones_size(), 3);
  EXPECT_EQ(fleet.servers[1].report.zones_size(), 3);
}

TEST(Leases, ASilentServersZoneIsLeasedAgainAndTheServerStandsDownWhenItReturns) {
  Fleet fleet({}, 2);
  fleet.servers[0].silent = true;
  fleet.run(1s);
  EXPECT_EQ(fleet.servers[1].report.zones_size(), 0);
  fleet.run(2s);
  EXPECT_EQ(fleet.servers[1].report.zones_size(), 1);
  fleet.servers[0].silent = false;
  fleet.run(1s);
  EXPECT_EQ(fleet.servers[0].report.zones_size(), 0);
}

TEST(Leases, AMatchmakerThatStartsEmptyTakesOverTheRunningZonesAndTheirSeats) {
  Fleet fleet({{"world.zone_capacity", 1.0}}, 2);
  const ZoneId zone = fleet.zone_for("a");
  fleet.servers[0].report.mutable_zones(0)->add_players(static_cast<uint64_t>(player_id("a")));
  fleet.restart_matchmaker();
  fleet.servers[0].silent = true;
  fleet.run(800ms);
  EXPECT_EQ(fleet.join("b").error().code, Code::kUnavailable);
  fleet.servers[0].silent = false;
  fleet.run(3s);
  EXPECT_EQ(fleet.zones_running(), 1);
  EXPECT_EQ(fleet.join("b").error().code, Code::kFull);
  EXPECT_EQ(fleet.zone_for("a"), zone);
}

TEST(Leases, AStoreThatLosesEverythingUnderARunningReplicaGivesNoSeatTwice) {
  Fleet fleet({{"world.zone_capacity", 1.0}});
  fleet.servers[0].report.mutable_zones(0)->add_players(static_cast<uint64_t>(player_id("a")));
  fleet.run(1s);
  // Reading at a time when everything has lapsed empties it.
  fleet.replica->store().list(tables::kLeases, fleet.now + 24h);
  EXPECT_EQ(fleet.join("b").error().code, Code::kUnavailable);
  fleet.run(2s);
  EXPECT_EQ(fleet.join("b").error().code, Code::kFull);
  EXPECT_EQ(fleet.zones_running(), 1);
}

TEST(Leases, AServerWithAnotherGameOrTokenKeyIsTurnedDown) {
  Fleet fleet({});
  v1::LinkRequest report = fleet.servers[0].report;
  report.set_token_key_ids(0, "other");
  EXPECT_EQ(ServerLink(*fleet.replica).report(report, fleet.now).error().code, Code::kWrongState);
  report.set_game_version(2);
  EXPECT_EQ(ServerLink(*fleet.replica).report(report, fleet.now).error().message,
            "the matchmaker runs arena version 1");
}

TEST(FleetTotals, SumAllServersAndNeverShrinkWhenOneGoes) {
  Fleet fleet({}, 2);
  Histogram rtt(kRttBounds);
  FleetTotals totals;
  for (int round = 1; round <= 3; ++round) {
    rtt.add(0.1);
    for (Fleet::Server& server : fleet.servers) *server.report.mutable_server()->mutable_rtt() = to_message(rtt);
    fleet.run(200ms);
    totals.update(*fleet.replica->view(), fleet.now);
    EXPECT_EQ(totals.rtt.count(), 2 * round);
  }
  fleet.servers[1].silent = true;
  fleet.run(5s);
  totals.update(*fleet.replica->view(), fleet.now);
  EXPECT_EQ(totals.servers, 1);
  EXPECT_EQ(totals.rtt.count(), 6);
}

}  // namespace
}  // namespace reckon::testing
