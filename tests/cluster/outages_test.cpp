// What is running is the truth, and the store is only a record of it.
#include <gmock/gmock.h>

#include "cluster/watched_fleet.h"
#include "placement/admin/fleet_controls.h"
#include "placement/leases/moving.h"
#include "placement/seats/seating.h"

namespace reckon::testing {
namespace {

/// A player in each of two cells and four matches.
class Outages : public ::testing::Test {
 protected:
  static constexpr ZoneId kCell = world_zone(0, 0);

  explicit Outages(int servers = 3) : fleet_(servers) {
    for (const uint32_t cell : {0, 1}) fleet_.enter(world_zone(0, cell));
    for (int i = 0; i < 4; ++i) matches_.push_back(fleet_.start_match());
    cluster_.run(12s);
  }
  void TearDown() override { EXPECT_THAT(cluster_.complaints, ::testing::IsEmpty()); }

  ClusterPlayer& first_player() { return cluster_.players.front(); }
  void cut_all(bool cut) {
    for (Cluster::Server& server : cluster_.servers) server.cut_from_matchmaker = cut;
  }
  /// Leaves this one with the store and the matchmaker, apart from the others.
  void leave_alone(Cluster::Server& lone, bool apart = true) {
    cut_all(apart);
    lone.cut_from_matchmaker = false;
    lone.island = apart ? 1 : 0;
  }
  void return_with_one_late(Cluster::Server& late, Duration lateness) {
    cluster_.matchmaker_is_down = false;
    late.cut_from_matchmaker = true;
    cluster_.run(lateness);
    late.cut_from_matchmaker = false;
  }
  Cluster::Server& standby_of(const Cluster::Server& server) {
    return *std::ranges::find(cluster_.servers, server.node->host().directory().standby()->id, &Cluster::Server::id);
  }
  static void unplug(Cluster::Server& server) {
    server.unplugged = true;
    server.crash();
  }
  Answer<v1::JoinResponse> join(const std::string& name) {
    v1::JoinRequest request;
    request.set_player(name);
    return join_world(*cluster_.replica, request, cluster_.now());
  }

  void expect_nothing_lost() {
    cluster_.run(6s);
    EXPECT_FALSE(cluster_.logged("stood down"));
    EXPECT_FALSE(cluster_.logged("zone restored"));
    EXPECT_THAT(fleet_.results, ::testing::IsEmpty());
    EXPECT_EQ(fleet_.playing(), cluster_.players.size());
    EXPECT_EQ(fleet_.seats(), cluster_.players.size());
  }

  WatchedFleet fleet_;
  Cluster& cluster_ = fleet_.cluster;
  std::vector<ZoneId> matches_;
};

class OutagesOfTwo : public Outages {
 protected:
  OutagesOfTwo() : Outages(2) {}
};

TEST_F(Outages, AllServersCutFromTheMatchmakerLoseNothing) {
  for (const Duration length : {35s, 65s}) {
    cut_all(true);
    cluster_.run(length);
    cut_all(false);
    expect_nothing_lost();
  }
}

TEST_F(Outages, AStoreThatStallsAndAServerThatIsLateLoseNothing) {
  cluster_.matchmaker_is_down = true;
  cluster_.run(65s);
  return_with_one_late(fleet_.server(1), 2500ms);
  expect_nothing_lost();
}

TEST_F(Outages, AnEmptyStoreWaitsForAServerThatTheOthersRemember) {
  cluster_.restore_store({});
  return_with_one_late(*cluster_.owner_of(kCell), 30s);
  expect_nothing_lost();
}

TEST_F(Outages, AServerAloneWithTheStoreTakesNothingOver) {
  leave_alone(fleet_.server(0));
  cluster_.run(23s);
  leave_alone(fleet_.server(0), false);
  expect_nothing_lost();
}

TEST_F(OutagesOfTwo, NeitherSideOfAPartitionTakesOverFromTheOther) {
  leave_alone(fleet_.server(0));
  cluster_.run(23s);
  leave_alone(fleet_.server(0), false);
  expect_nothing_lost();
}

TEST_F(Outages, TheLastServerToReturnFromAnOutageOfTheWholeNetworkIsNotCondemnedByTheFirst) {
  for (Cluster::Server& server : cluster_.servers) server.cut_from_matchmaker = server.cut_from_peers = true;
  cluster_.run(35s);
  for (Cluster::Server& server : cluster_.servers) {
    server.cut_from_matchmaker = server.cut_from_peers = false;
    cluster_.run(2500ms);
  }
  expect_nothing_lost();
}

TEST_F(OutagesOfTwo, AStoreThatIsLostDuringAPartitionChangesNothing) {
  leave_alone(fleet_.server(0));
  cluster_.run(3s);
  cluster_.restore_store({});
  cluster_.run(20s);
  leave_alone(fleet_.server(0), false);
  expect_nothing_lost();
}

TEST_F(OutagesOfTwo, PlayersWhoGaveUpWhileTheMatchmakerWasAwayStillShowALostMachine) {
  cluster_.matchmaker_is_down = true;
  unplug(*cluster_.owner_of(kCell));
  cluster_.run(60s);
  cluster_.matchmaker_is_down = false;
  EXPECT_LT(cluster_.run_until([&] { return cluster_.owner_of(kCell) != nullptr; }), 3s);
}

TEST_F(Outages, AnIdleServerOnTheFarSideDoesNotTipAnEvenSplit) {
  Cluster::Server& idle = cluster_.add_server();
  cluster_.run(100ms);
  EXPECT_FALSE(mark_server(*cluster_.replica, idle.id(), Marking::kDrained, cluster_.now()));
  cluster_.run(3s);
  for (Cluster::Server* server : {&idle, cluster_.owner_of(kCell)}) {
    server->island = 1;
    server->cut_from_matchmaker = true;
  }
  cluster_.run(15s);
  for (Cluster::Server& server : cluster_.servers) server.island = 0;
  cut_all(false);
  expect_nothing_lost();
}

TEST_F(Outages, ServersThatLeftAfterASnapshotDoNotHoldTheFleetUp) {
  const Cluster::Snapshot snapshot = cluster_.snapshot_store();
  for (const size_t number : {1, 2}) {
    fleet_.server(number).node->terminate(10s);
    cluster_.run(5s);
    unplug(fleet_.server(number));
  }
  cluster_.restore_store(snapshot);
  expect_nothing_lost();
  EXPECT_TRUE(cluster_.replica->may_lease(cluster_.now()));
}

TEST_F(OutagesOfTwo, ALostMachineIsShownByItsPlayers) {
  unplug(*cluster_.owner_of(kCell));
  EXPECT_LT(cluster_.run_until([&] { return cluster_.owner_of(kCell) != nullptr; }), 2s);
  cluster_.run(2s);
  EXPECT_EQ(fleet_.playing(), 6);
}

TEST_F(Outages, WithNoSignOfTheirDeathMostServersAreGivenUpOnlyByAnOperator) {
  for (ClusterPlayer& player : cluster_.players) player.client.disconnect();
  cluster_.run(1s);
  Cluster::Server& owner = *cluster_.owner_of(kCell);
  unplug(standby_of(owner));
  unplug(owner);
  cluster_.run(15s);
  EXPECT_EQ(cluster_.owner_of(kCell), nullptr);
  EXPECT_FALSE(mark_server(*cluster_.replica, owner.id(), Marking::kDrained, cluster_.now()));
  cluster_.run(2s);
  EXPECT_NE(cluster_.owner_of(kCell), nullptr);
}

TEST_F(Outages, APlayerWhoJoinsAgainWhileItsServerIsCutOffGetsTheSameCharacter) {
  const EntityId entity = first_player().client.entity();
  const std::string name = first_player().name;
  Cluster::Server& owner = *cluster_.owner_of(kCell);
  owner.cut_from_matchmaker = true;
  cluster_.run(35s);
  const std::string token = granted(join(name)).connect_token();
  cluster_.players.pop_front();
  const ClusterPlayer& again = cluster_.connect(name, token);
  cluster_.run(2s);
  ASSERT_TRUE(again.is_playing());
  EXPECT_EQ(again.client.entity(), entity);
}

TEST_F(Outages, MatchesThatAreOverStayOverThoughTheStoreTheMatchmakerAndAServerForget) {
  const Cluster::Snapshot snapshot = cluster_.snapshot_store();
  Cluster::Server& owner = *cluster_.owner_of(matches_[0]);
  for (const ZoneId match : matches_) fleet_.end_match(match);
  cluster_.run(15s);
  owner.crash();
  owner.start();
  cluster_.run(3s);
  cluster_.restore_store(snapshot);
  fleet_.restart_matchmaker();
  cluster_.run(30s);
  for (const ZoneId match : matches_) {
    const std::vector<v1::Match>& told = fleet_.results[tables::hex(match)];
    ASSERT_EQ(told.size(), 1);
    EXPECT_EQ(granted(get_match(cluster_.store(), told[0].id(), cluster_.now())).result(), told[0].result());
    EXPECT_EQ(cluster_.owner_of(match), nullptr);
  }
  EXPECT_EQ(fleet_.seats(), 2);
}

TEST_F(Outages, AnOldLeaseDoesNotBringAZoneBackToWhereItWas) {
  const Cluster::Snapshot snapshot = cluster_.snapshot_store();
  granted(request_move(*cluster_.replica, static_cast<uint64_t>(kCell), "", cluster_.now()));
  cluster_.run(40s);
  cluster_.restore_store(snapshot);
  return_with_one_late(*cluster_.owner_of(kCell), 10s);
  expect_nothing_lost();
}

TEST_F(Outages, SeatsEqualPlayersAfterTheStoreStallsDuringADrain) {
  EXPECT_FALSE(mark_server(*cluster_.replica, cluster_.owner_of(kCell)->id(), Marking::kDrained, cluster_.now()));
  cluster_.run(300ms);
  cluster_.matchmaker_is_down = true;
  first_player().on_tick = [&] { first_player().head_for({130, 100, 0}); };
  cluster_.run(20s);
  ASSERT_NE(first_player().client.zone(), kCell);
  cluster_.matchmaker_is_down = false;
  expect_nothing_lost();
}

TEST_F(Outages, NoZoneMovesToAServerThatItsPlayersCannotReachUntilTheyCan) {
  for (const FleetView::Zone& zone : cluster_.replica->view()->zones) fleet_.enter(ZoneId{zone.lease.zone()});
  cluster_.run(1s);
  Cluster::Server& hidden = cluster_.add_server();
  hidden.cut_from_players = true;
  expect_nothing_lost();
  EXPECT_EQ(hidden.zone_count(), 0);
  EXPECT_TRUE(cluster_.logged("only 0 of 2 clients could connect to " + hidden.id()));
  EXPECT_THAT(cluster_.replica->view()->unreachable, ::testing::ElementsAre(hidden.id()));
  EXPECT_FALSE(request_move(*cluster_.replica, static_cast<uint64_t>(kCell), hidden.id(), cluster_.now()));

  hidden.cut_from_players = false;
  cluster_.run(35s);
  EXPECT_THAT(cluster_.replica->view()->unreachable, ::testing::IsEmpty());
}

TEST_F(Outages, AServerWhoseNewcomersNeverArriveIsTriedByOthersAndLosesItsZones) {
  Cluster::Server& hidden = cluster_.add_server();
  hidden.cut_from_players = true;
  cluster_.run(1s);
  const ZoneId match = cluster_.start_match();
  (void)request_move(*cluster_.replica, static_cast<uint64_t>(match), hidden.id(), cluster_.now());
  cluster_.run(1s);
  ASSERT_EQ(cluster_.owner_of(match), &hidden);
  Transaction seating;
  seating.put(tables::seat(static_cast<uint64_t>(match), player_id("ann")), tables::kHeld, 30s);
  cluster_.store().commit(seating, cluster_.now());
  cluster_.run(10s);
  EXPECT_THAT(cluster_.replica->view()->unreachable, ::testing::ElementsAre(hidden.id()));
  EXPECT_EQ(hidden.zone_count(), 0);
}

TEST_F(Outages, PlayersFindTheirZoneWhenItsServerAndTheStandbyAreLostTogether) {
  Cluster::Server& owner = *cluster_.owner_of(matches_[0]);
  unplug(standby_of(owner));
  unplug(owner);
  cluster_.run(1s);
  EXPECT_LT(cluster_.run_until([&] { return fleet_.playing() == 6; }), 2s);
}

TEST_F(Outages, TheClientsOfAServerThatIsCutOffLeaveItForTheCopyThatHasReplacedIt) {
  Cluster::Server& owner = *cluster_.owner_of(kCell);
  owner.cut_from_matchmaker = owner.cut_from_peers = true;
  EXPECT_LT(cluster_.run_until([&] { return first_player().recoveries > 0; }), 4s);
  EXPECT_TRUE(owner.node->is_cut_off());
  cluster_.run(40s);
  EXPECT_EQ(fleet_.playing(), 6);
  EXPECT_EQ(first_player().recoveries, 1);
  EXPECT_EQ(owner.node->host().find(kCell)->zone().census().players, 0);
}

}  // namespace
}  // namespace reckon::testing
