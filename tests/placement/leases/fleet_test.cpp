#include <gtest/gtest.h>

#include <thread>

#include "placement/admin/fleet_totals.h"
#include "placement/seats/player_name.h"
#include "support/paper_fleet.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing::seating {
namespace {

using Code = Refusal::Code;

const std::vector<std::string> kTwoServers(2);

ZoneId zone_for(PaperFleet& fleet, const std::string& name) {
  return admission_in(granted(fleet.join({name})).connect_token()).zone;
}

TEST(Seating, ATokenNamesThePlayerItsZoneAndThatZonesServer) {
  PaperFleet fleet;
  const std::string given = granted(fleet.join({"Zoë \"<b>\""})).connect_token();
  const std::vector<uint8_t> bytes(given.begin(), given.end());
  const PrivateToken token = open_token(parse_token(bytes).value().sealed, {}, sodium_cipher()).value();
  const Admission admission = *Admission::from_user_data(token.user_data);
  EXPECT_EQ(admission.name, "Zoë \"<b>\"");
  EXPECT_EQ(admission.zone, ZoneId{fleet.servers[0].report.zones(0).lease().zone()});
  EXPECT_EQ(token.terms.servers.at(0).port, 1);
  EXPECT_EQ(token.terms.timeout_s, 10);
}

TEST(Seating, ABadNameIsRefused) {
  PaperFleet fleet;
  for (const std::string& name :
       {std::string(), std::string(65, 'a'), std::string("a\nb"), std::string("\xFF"), std::string("\xC2\x9B")}) {
    const auto answer = fleet.join({name});
    ASSERT_FALSE(answer);
    EXPECT_EQ(answer.error().code, Code::kInvalid);
    EXPECT_TRUE(answer.error().message.starts_with("player "));
  }
  EXPECT_TRUE(fleet.join({std::string(64, 'a')}));
}

TEST(Seating, ContentionIsNotTakenForExhaustionAndNoSeatIsGivenTwice) {
  for (const auto& [joins, seats] : {std::pair{200, 200}, std::pair{300, 50}}) {
    PaperFleet fleet({{"world.zone_capacity", static_cast<double>(seats)}});
    std::atomic<int> seated = 0;
    std::atomic<int> full = 0;
    std::vector<std::jthread> callers(joins);
    for (int i = 0; i < joins; ++i) {
      callers[i] = std::jthread([&, i] {
        const auto answer = fleet.join({"player-" + std::to_string(i)});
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
  PaperFleet fleet({{"world.zone_capacity", 1.0}, {"session.token_lifetime_ms", 5000.0}});
  ASSERT_TRUE(fleet.join({"absent"}));
  EXPECT_TRUE(fleet.join({"absent"})) << "asking twice takes one seat";
  EXPECT_FALSE(fleet.join({"next"}));
  fleet.run(5s);
  ASSERT_TRUE(fleet.join({"next"}));

  v1::ZoneStatus& zone = *fleet.servers[0].report.mutable_zones(0);
  zone.add_players(static_cast<uint64_t>(player_id("next")));
  fleet.run(5min);
  EXPECT_FALSE(fleet.join({"third"}));
  EXPECT_TRUE(fleet.join({"next"}));
  zone.clear_players();
  fleet.run(200ms);
  EXPECT_TRUE(fleet.join({"third"}));
}

TEST(Seating, InstancesOpenOnlyAsTheyAreNeededAndUpToTheLimit) {
  PaperFleet fleet({{"world.zone_capacity", 2.0}, {"world.max_instances", 2.0}}, kTwoServers);
  const ZoneId first = zone_for(fleet, "a");
  EXPECT_EQ(zone_for(fleet, "b"), first);
  fleet.run(1s);
  EXPECT_EQ(fleet.zones_running(), 1);
  const ZoneId second = zone_for(fleet, "c");
  EXPECT_NE(second, first);
  EXPECT_EQ(zone_for(fleet, "d"), second);
  EXPECT_EQ(fleet.join({"e"}).error().code, Code::kFull);
  EXPECT_EQ(zone_for(fleet, "a"), first);
  fleet.run(1s);
  EXPECT_EQ(fleet.servers[0].report.zones_size(), 1);
  EXPECT_EQ(fleet.servers[1].report.zones_size(), 1);
}

TEST(Seating, AnExtraInstanceClosesOnceItHasLongBeenEmptyAndOpensAgainWhenItIsNeeded) {
  PaperFleet fleet({{"world.zone_capacity", 1.0}, {"world.max_instances", 2.0}});
  const std::string first = granted(fleet.join({"a"})).zone();
  const std::string second = granted(fleet.join({"b"})).zone();
  fleet.run(400ms);
  fleet.enter(second, "b");
  fleet.run(6min);
  fleet.leave(second, "b");
  fleet.run(4min);
  ASSERT_NE(fleet.zone(second), nullptr);
  fleet.run(2min);
  EXPECT_EQ(fleet.zone(second), nullptr);
  EXPECT_NE(fleet.zone(first), nullptr);

  EXPECT_EQ(granted(fleet.join({"c"})).zone(), first);
  EXPECT_EQ(granted(fleet.join({"d"})).zone(), second);
  fleet.run(1min);
  EXPECT_NE(fleet.zone(second), nullptr);
}

TEST(Seating, NobodyIsSentToAServerThatIsOverloadedOrUnlinked) {
  PaperFleet fleet;
  fleet.servers[0].report.mutable_server()->set_refusing(true);
  fleet.run(200ms);
  EXPECT_EQ(fleet.join({"a"}).error().message, "the zone servers are overloaded");
  fleet.servers[0].link->lost(fleet.now);
  fleet.servers[0].silent = true;
  fleet.run(200ms);
  EXPECT_EQ(fleet.join({"a"}).error().code, Code::kUnavailable);
}

TEST(Leases, AGridIsSpreadOverTheServers) {
  const PaperFleet fleet({{"world.grid", std::array{3.0, 2.0}}}, kTwoServers);
  EXPECT_EQ(fleet.servers[0].report.zones_size(), 3);
  EXPECT_EQ(fleet.servers[1].report.zones_size(), 3);
}

TEST(Leases, ASilentServersZoneIsLeasedAgainAndTheServerStandsDownWhenItReturns) {
  PaperFleet fleet({}, kTwoServers);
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
  PaperFleet fleet({{"world.zone_capacity", 1.0}}, kTwoServers);
  const ZoneId zone = zone_for(fleet, "a");
  fleet.servers[0].report.mutable_zones(0)->add_players(static_cast<uint64_t>(player_id("a")));
  fleet.restart_matchmakers();
  fleet.servers[0].silent = true;
  fleet.run(800ms);
  EXPECT_EQ(fleet.join({"b"}).error().code, Code::kUnavailable);
  fleet.servers[0].silent = false;
  fleet.run(3s);
  EXPECT_EQ(fleet.zones_running(), 1);
  EXPECT_EQ(fleet.join({"b"}).error().code, Code::kFull);
  EXPECT_EQ(zone_for(fleet, "a"), zone);
}

TEST(Leases, AStoreThatLosesEverythingUnderARunningReplicaGivesNoSeatTwice) {
  PaperFleet fleet({{"world.zone_capacity", 1.0}});
  fleet.servers[0].report.mutable_zones(0)->add_players(static_cast<uint64_t>(player_id("a")));
  fleet.run(1s);
  fleet.empty_the_store();
  EXPECT_EQ(fleet.join({"b"}).error().code, Code::kUnavailable);
  fleet.run(2s);
  EXPECT_EQ(fleet.join({"b"}).error().code, Code::kFull);
  EXPECT_EQ(fleet.zones_running(), 1);
}

TEST(Leases, AServerWithAnotherGameOrTokenKeyIsTurnedDown) {
  PaperFleet fleet;
  v1::LinkRequest report = fleet.servers[0].report;
  report.set_token_key_ids(0, "other");
  EXPECT_EQ(ServerLink(*fleet.replica).report(report, fleet.now).error().code, Code::kWrongState);
  report.set_game_version(2);
  EXPECT_EQ(ServerLink(*fleet.replica).report(report, fleet.now).error().message,
            "the matchmaker runs arena version 1");
}

TEST(FleetTotals, SumAllServersAndNeverShrinkWhenOneGoes) {
  PaperFleet fleet({}, kTwoServers);
  Histogram rtt(kRttBounds);
  FleetTotals totals;
  for (int round = 1; round <= 3; ++round) {
    rtt.add(0.1);
    for (PaperFleet::Server& server : fleet.servers) *server.report.mutable_server()->mutable_rtt() = to_message(rtt);
    fleet.run(200ms);
    totals.update(*fleet.replica->view(), fleet.now);
    EXPECT_EQ(totals.rtt.count(), 2 * round);
  }
  fleet.servers[1].silent = true;
  fleet.run(5s);
  totals.update(*fleet.replica->view(), fleet.now);
  EXPECT_EQ(totals.servers, 1);
  EXPECT_EQ(totals.rtt.count(), 6);

  fleet.servers[1].report.mutable_server()->set_first_linked_unix_ms(unix_ms(fleet.now - 10s));
  fleet.run(3min);
  totals.update(*fleet.replica->view(), fleet.now);
  fleet.servers[1].silent = false;
  fleet.run(200ms);
  totals.update(*fleet.replica->view(), fleet.now);
  EXPECT_EQ(totals.rtt.count(), 6) << "one that was forgotten is not counted twice";
}

}  // namespace
}  // namespace reckon::testing::seating
