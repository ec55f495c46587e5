#include <gmock/gmock.h>

#include "placement/leases/moving.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr ZoneId kWorld = world_zone(0, 0);

/// One player circles, dashes and fires, and another watches.
class TwoPlayers : public ::testing::Test {
 protected:
  explicit TwoPlayers(int servers = 2) : cluster_({}, servers) {
    cluster_.in_zone_of(runner_, [&](ZoneAccess& zone) {
      zone.edit<arena::Player>(runner_.client.entity(),
                               [](arena::Player& player) { player.score = 7, player.health = 55; });
      zone.set_cooldown(runner_.client.entity(), arena::kRocketGroup, 60s);
    });
    cluster_.run(500ms);
    runner_.on_tick = [this, angle = 0.0F]() mutable {
      runner_.head_for(Vec3{30, 30, 0} + rotated({6, 0, 0}, angle += 3));
      runner_.controls.aim.pitch = 80;
      for (const CommandId id : {arena::kDash, arena::kFireRifle, arena::kFireRocket}) runner_.client.command({id});
    };
    cluster_.run(3s);
    watcher_.on_frame = [this] { frames_unseen_ += watcher_.sees(runner_.client.entity()) ? 0 : 1; };
    runner_.start_measuring();
    watcher_.start_measuring();
  }

  void TearDown() override { EXPECT_THAT(cluster_.complaints, IsEmpty()); }

  Cluster::Server& owner() { return *cluster_.owner_of(kWorld); }
  Cluster::Server& other() {
    return &owner() == &cluster_.servers.front() ? cluster_.servers.back() : cluster_.servers.front();
  }
  void order_move() { ASSERT_TRUE(request_move(*cluster_.replica, static_cast<uint64_t>(kWorld), "", cluster_.now())); }

  void expect_state_kept() {
    ASSERT_TRUE(runner_.is_playing() && watcher_.is_playing()) << runner_.client.end_reason();
    ASSERT_EQ(cluster_.homes_of(runner_).size(), 1);
    EXPECT_EQ(cluster_.state_of(runner_).score, 7);
    EXPECT_EQ(cluster_.state_of(runner_).health, 55);
    const HostedZone& home = *cluster_.homes_of(runner_)[0];
    const Tick ready = home.simulation().entities().find(runner_.client.entity())->avatar->commands.ready(1);
    EXPECT_GT(ready - home.simulation().tick(), 20 * 30) << "the rocket is still cooling down";
    const uint32_t echoes = runner_.echoes;
    cluster_.run(1s);
    EXPECT_GT(runner_.echoes, echoes);
  }

  void expect_nothing_lost(Duration gap) {
    expect_state_kept();
    EXPECT_EQ(runner_.recoveries, 0);
    EXPECT_EQ(runner_.client.corrections().count, 0);
    EXPECT_LE(runner_.longest_gap, gap);
    EXPECT_EQ(frames_unseen_, 0);
  }

  /// A command that was due while the zone stood still runs late, which its client has to follow.
  void expect_nothing_taken_back(Duration gap) {
    expect_state_kept();
    EXPECT_EQ(runner_.recoveries, 0);
    EXPECT_LE(runner_.longest_gap, gap);
    EXPECT_EQ(frames_unseen_, 0);
  }

  Cluster cluster_;
  ClusterPlayer& runner_ = cluster_.add(Vec3{30, 30, 0});
  ClusterPlayer& watcher_ = cluster_.add(Vec3{5, 5, 0});
  int frames_unseen_ = 0;
};

class Migration : public TwoPlayers {};
class Failover : public TwoPlayers {};
class AloneInTheFleet : public TwoPlayers {
 protected:
  AloneInTheFleet() : TwoPlayers(1) {}
};

TEST_F(Migration, ATerminatingServerHandsItsZoneOverAndStops) {
  Cluster::Server& source = owner();
  source.node->terminate(20s);
  EXPECT_LT(cluster_.run_until([&] { return !source.node; }), 3s);
  EXPECT_EQ(runner_.moves, 1);
  expect_nothing_lost(70ms);
}

TEST_F(Migration, ManyMovesInARowLoseNothing) {
  for (int move = 0; move < 12; ++move) {
    order_move();
    cluster_.run(1500ms + 35ms * move);
  }
  EXPECT_EQ(runner_.moves, 12);
  expect_nothing_lost(70ms);
}

TEST_F(Migration, ThatIsInNoHurryWaitsForASlowClient) {
  ClusterPlayer& slow = cluster_.connect("slow", cluster_.token_for("slow", kWorld), "rtt=900ms");
  cluster_.run(8s);
  const Cluster::Server& fresh = cluster_.add_server();
  cluster_.run(300ms);
  slow.start_measuring();
  ASSERT_TRUE(request_move(*cluster_.replica, static_cast<uint64_t>(kWorld), fresh.id(), cluster_.now()));
  EXPECT_GT(cluster_.run_until([&] { return runner_.moves == 1; }), 2500ms);
  cluster_.run(3s);
  EXPECT_EQ(slow.moves, 1);
  EXPECT_LE(slow.longest_gap, 120ms);
}

TEST_F(Migration, NeedsNoMatchmakerOnceItIsOrdered) {
  order_move();
  cluster_.run_until([&] { return owner().node->host().find(kWorld)->is_moving(); });
  cluster_.matchmaker_is_down = true;
  cluster_.run(3s);
  EXPECT_EQ(runner_.moves, 1);
  cluster_.restart_matchmaker(false);
  cluster_.run(3s);
  expect_nothing_lost(70ms);
}

TEST_F(Migration, TheSourceCarriesOnIfTheTargetDiesPartWay) {
  Cluster::Server& source = owner();
  cluster_.control_delay = 40ms;
  order_move();
  cluster_.run_until([&] { return source.node->is_urgent(); });
  other().crash();
  cluster_.run(3s);
  EXPECT_EQ(&owner(), &source);
  EXPECT_EQ(source.node->host().stats().moves_aborted, 1);
  expect_state_kept();
  EXPECT_EQ(runner_.recoveries, 0);
  EXPECT_LE(runner_.longest_gap, 500ms);
}

TEST_F(Migration, ADrainMarkEmptiesAServerAndAJoinUnderWayStillGetsIn) {
  Cluster::Server& source = owner();
  const std::string token = cluster_.token_for("late", kWorld);
  const std::string later_token = cluster_.token_for("later", kWorld);
  v1::ServerMark mark;
  mark.set_drained(true);
  Transaction order;
  order.put(tables::mark(source.id()), mark.SerializeAsString(), 1h);
  cluster_.store().commit(order, cluster_.now());
  cluster_.run_until([&] { return source.zone_count() == 0; });
  const ClusterPlayer& late = cluster_.connect("late", token);
  cluster_.run(2s);
  expect_nothing_lost(70ms);
  source.crash();
  const ClusterPlayer& later = cluster_.connect("later", later_token);
  cluster_.run(2s);
  EXPECT_TRUE(late.is_playing());
  EXPECT_TRUE(later.is_playing());
}

TEST_F(Migration, ABuildWithAnAddedFieldAndTheOneBeforeItKeepEachOthersClients) {
  other().crash();
  Cluster::Server& older = owner();
  Cluster::Server& newer = other();
  newer.start(test_game_with_armour());
  cluster_.run(3s);
  for (Cluster::Server* next : {&newer, &older, &newer}) {
    order_move();
    cluster_.run(2s);
    ASSERT_EQ(&owner(), next);
    expect_state_kept();
  }
  EXPECT_EQ(runner_.recoveries, 0);
  EXPECT_TRUE(watcher_.sees(runner_.client.entity()));
  newer.crash();
  cluster_.run(3s);
  expect_state_kept();
}

TEST_F(Failover, ACrashLosesNothing) {
  const int32_t shots = cluster_.state_of(runner_).shots;
  owner().crash();
  cluster_.run_until([&] { return !cluster_.homes_of(runner_).empty(); });
  EXPECT_GE(cluster_.state_of(runner_).shots, shots);
  cluster_.run(2s);
  expect_nothing_taken_back(200ms);
  EXPECT_EQ(owner().node->host().stats().rollbacks, 0);
  EXPECT_EQ(owner().node->host().stats().resumes, 2);
}

TEST_F(Failover, AHungOwnerStandsDownWhenItWakes) {
  Cluster::Server& hung = owner();
  hung.paused = true;
  cluster_.run(4s);
  hung.paused = false;
  cluster_.run(1s);
  EXPECT_EQ(hung.zone_count(), 0);
  expect_nothing_taken_back(650ms);
}

TEST_F(Failover, AStandbyThatMissedWhatAClientWasToldGivesThatClientANewStream) {
  other().deaf_to = &owner();
  cluster_.run(200ms);
  owner().crash();
  cluster_.run(2s);
  expect_state_kept();
  EXPECT_EQ(runner_.recoveries, 1);
}

TEST_F(Failover, AClientOfTheFirstReleaseGetsANewStream) {
  cluster_.hosted(kWorld)->zone().session_of(runner_.id)->client_recovers = false;
  ++cluster_.hosted(kWorld)->zone().session_of(runner_.id)->revision;
  cluster_.run(100ms);
  owner().crash();
  cluster_.run(2s);
  expect_state_kept();
  EXPECT_EQ(runner_.recoveries, 1);
  EXPECT_EQ(watcher_.recoveries, 0);
}

TEST_F(Failover, WithTheStandbyLostTooTheZoneGoesBackToItsCheckpointAndTheRulesAreTold) {
  std::vector<Recovery> told;
  script().on_recover = [&](ZoneAccess&, const Recovery& recovery) { told.push_back(recovery); };
  const Tick crashed = cluster_.hosted(kWorld)->simulation().tick();
  for (Cluster::Server& server : cluster_.servers) server.crash();
  for (Cluster::Server& server : cluster_.servers) server.start();
  cluster_.run(5s);
  expect_state_kept();
  ASSERT_EQ(told.size(), 1);
  EXPECT_TRUE(told[0].from_checkpoint);
  EXPECT_LT(crashed - told[0].last_tick, 30);
  EXPECT_EQ(runner_.recoveries, 1);
  EXPECT_EQ(owner().node->host().stats().rollbacks, 1);
}

TEST_F(Failover, APlayerThatJoinedAfterTheLastCheckpointIsNotLost) {
  owner().cut_from_matchmaker = true;
  const ClusterPlayer& newcomer = cluster_.add();
  owner().crash();
  cluster_.run(4s);
  EXPECT_TRUE(newcomer.is_playing());
}

TEST_F(Failover, ANewcomerWhoseServerDiesBeforeItsWelcomeGetsInAndCanChangeItsPort) {
  ClusterPlayer& newcomer = cluster_.connect("late", cluster_.token_for("late", kWorld));
  cluster_.run(200ms);
  owner().crash();
  cluster_.run(4s);
  ASSERT_TRUE(newcomer.is_playing()) << newcomer.client.end_reason();
  newcomer.start_measuring();
  newcomer.change_port();
  cluster_.run(3s);
  EXPECT_LE(newcomer.longest_gap, 350ms);
}

TEST_F(Failover, ANewcomerWhoseServersAllDieBeforeItsWelcomeTimesOut) {
  const ClusterPlayer& newcomer = cluster_.connect("late", cluster_.token_for("late", kWorld));
  cluster_.run(200ms);
  for (Cluster::Server& server : cluster_.servers) server.crash();
  cluster_.run(31s);
  EXPECT_EQ(newcomer.client.end_code(), EndCode::kTimedOut);
}

TEST_F(Failover, AnOwnerThatIsOnlyCutOffFromTheMatchmakerKeepsItsZone) {
  Cluster::Server& cut_off = owner();
  cut_off.cut_from_matchmaker = true;
  cluster_.run(25s);
  expect_nothing_lost(70ms);
  cluster_.run(2min);
  EXPECT_EQ(&owner(), &cut_off);
  EXPECT_EQ(other().zone_count(), 0);
}

TEST_F(Failover, NoClientCanForceOne) {
  Cluster::Server& first = owner();
  // It hears nothing for a while, so it knocks at the standby all that time.
  const ClusterPlayer& knocker = cluster_.add({}, "rtt=100ms,blackout=6s@1s");
  cluster_.run(6s);
  EXPECT_TRUE(knocker.client.resuming());
  EXPECT_GT(other().node->host().stats().packets_in, 10);
  cluster_.run(3s);
  EXPECT_TRUE(knocker.is_playing());
  EXPECT_EQ(&owner(), &first);
  EXPECT_EQ(other().node->host().stats().failovers, 0);
  expect_nothing_lost(70ms);
}

TEST_F(Failover, AClientWhosePortChangesKeepsItsSessionEvenWithNoMatchmaker) {
  cluster_.matchmaker_is_down = true;
  for (int change = 0; change < 3; ++change) {
    runner_.change_port();
    cluster_.run(3s);
  }
  EXPECT_EQ(owner().node->host().stats().resumes, 3);
  expect_nothing_lost(350ms);
}

TEST_F(Failover, ResumeTokensAreRenewedBeforeTheyExpire) {
  watcher_.on_frame = nullptr;
  runner_.on_tick = nullptr;
  cluster_.run(kResumeTokenLifetime + 1min);
  owner().crash();
  cluster_.run(3s);
  EXPECT_TRUE(runner_.is_playing());
}

TEST_F(Failover, AKickEndsTheSessionAndItsTokensAdmitNobody) {
  const std::string unused = cluster_.token_for(runner_.name, kWorld);
  v1::Revocation kick;
  kick.set_player(static_cast<uint64_t>(runner_.id));
  kick.set_before_unix_ms(unix_ms(cluster_.now()));
  kick.set_reason("Out.");
  Transaction order;
  order.put(tables::revocation(runner_.id), kick.SerializeAsString(), tables::kRevocationLifetime);
  // The owner never hears of it, so the player is in the checkpoint and its client holds resume tokens.
  owner().crash();
  cluster_.store().commit(order, cluster_.now());
  watcher_.on_frame = nullptr;
  cluster_.run(3s);
  EXPECT_EQ(runner_.client.end_reason(), "Out.");
  const ClusterPlayer& again = cluster_.connect(runner_.name, unused);
  cluster_.run(3s);
  EXPECT_EQ(again.client.end_reason(), "Out.");
  EXPECT_THAT(cluster_.homes_of(runner_), IsEmpty());
  EXPECT_TRUE(watcher_.is_playing());
}

TEST_F(AloneInTheFleet, ATerminatingServerPlaysOnAndTheNextResumesFromItsLastCheckpoint) {
  Cluster::Server& server = owner();
  server.node->terminate(5s);
  int32_t shots = 0;
  const auto has_stopped = [&] { return !server.node || (shots = cluster_.state_of(runner_).shots, false); };
  EXPECT_GE(cluster_.run_until(has_stopped), 5s);
  EXPECT_LE(runner_.longest_gap, 70ms);
  cluster_.run(4s);
  server.start();
  cluster_.run_until([&] { return server.zone_count() == 1; });
  EXPECT_EQ(cluster_.state_of(runner_).shots, shots);
  cluster_.run(2s);
  expect_state_kept();
}

TEST_F(AloneInTheFleet, OperatorsReachPlayersWithANoticeAndANewSendPolicy) {
  v1::Notice notice;
  notice.set_id(1);
  notice.set_text("Back in <b>five</b>.");
  v1::SendPolicy send;
  send.set_policy("fixed");
  send.set_rate_hz(30);
  Transaction orders;
  orders.put(tables::notice(1), notice.SerializeAsString(), tables::kNoticeLifetime);
  orders.put(tables::send_override(), send.SerializeAsString(), 1h);
  cluster_.store().commit(orders, cluster_.now());
  cluster_.run(15s);
  EXPECT_THAT(watcher_.notices, ElementsAre(notice.text()));
  const auto roster = tables::parse<v1::Roster>(
      cluster_.store().get_one(tables::roster(static_cast<uint64_t>(kWorld)), cluster_.now()));
  ASSERT_EQ(roster.players_size(), 2);
  EXPECT_EQ(roster.players(1).name(), watcher_.name);
  EXPECT_NEAR(roster.players(1).send_interval_ms(), 33.3, 1);
  EXPECT_NEAR(roster.players(1).rtt_ms(), 100, 8);
  expect_nothing_lost(70ms);
}

TEST_F(Failover, AnOwnerThatIsSlowToFindANewStoreIsNotReplacedByAnEmptyZone) {
  Cluster::Server& slow = owner();
  slow.cut_from_matchmaker = true;
  cluster_.restart_matchmaker(true);
  cluster_.run(2s);
  slow.cut_from_matchmaker = false;
  cluster_.run(5s);
  EXPECT_EQ(&owner(), &slow);
  expect_nothing_lost(70ms);
}

TEST(Settings, NewOnesReachAZoneAndItsClientsWhenItMoves) {
  Cluster cluster({}, 2);
  const ClusterPlayer& player = cluster.add(Vec3{10, 10, 0});
  cluster.change_settings({{"world.view_radius_m", 20.0}});
  cluster.owner_of(kWorld)->node->terminate(10s);
  cluster.run(4s);
  EXPECT_EQ(player.client.stage().model().config().world.view_radius_m, 20);
  EXPECT_EQ(player.predicted().position, (Vec3{10, 10, 0}));
  EXPECT_EQ(player.recoveries, 0);
}

TEST(Settings, ASmallerGridAndAnotherTickRateStartAfreshWithTheSameClients) {
  Cluster cluster({{"world.grid", std::array{2.0, 1.0}}}, 1);
  cluster.add(Vec3{10, 10, 0});
  cluster.add(Vec3{50, 10, 0});
  cluster.change_settings({{"world.tick_rate_hz", 20.0}});
  cluster.servers.front().node->terminate(3s);
  cluster.add_server();
  cluster.run(12s);
  for (ClusterPlayer& player : cluster.players) {
    EXPECT_TRUE(player.is_playing()) << player.client.end_reason();
    EXPECT_EQ(player.client.stage().model().rate().hz(), 20);
    EXPECT_LT(distance(player.predicted().position, cluster.state_of(player).position), 0.01F);
  }
  EXPECT_EQ(cluster.replica->view()->zones.size(), 1);
}

TEST(Rebalancing, EmptyZonesSpreadOntoANewServerAtOnceAndThenStay) {
  Cluster cluster({{"world.grid", std::array{3.0, 2.0}}}, 1);
  cluster.add_server();
  cluster.add_server();
  const auto is_even = [&] {
    return std::ranges::all_of(cluster.servers, [](const auto& server) { return server.zone_count() == 2; });
  };
  EXPECT_LT(cluster.run_until(is_even), 5s);
  cluster.run(1min);
  uint64_t moves = 0;
  for (const Cluster::Server& server : cluster.servers) moves += server.node->host().stats().zones_sent;
  EXPECT_EQ(moves, 4);
}

TEST(Matches, OneSurvivesAMoveAndACrashAndReportsItsResultOnce) {
  Cluster cluster({{"game.match_seconds", 12.0}, {"world.grid", std::array{2.0, 1.0}}}, 3);
  const ZoneId match = cluster.start_match();
  const ClusterPlayer& player = cluster.add(Vec3{50, 30, 0}, "rtt=100ms", match);
  cluster.in_zone_of(player, [&](ZoneAccess& zone) {
    zone.edit<arena::Player>(player.client.entity(), [](auto& self) { self.score = 3; });
  });
  cluster.owner_of(match)->node->terminate(10s);
  cluster.run(3s);
  cluster.owner_of(match)->crash();
  cluster.run(4s);
  EXPECT_TRUE(player.is_playing());
  cluster.run(8s);
  EXPECT_EQ(player.client.end_reason(), "The match is over.");
  const auto result = tables::parse<v1::MatchResult>(
      cluster.store().get_one(tables::result(static_cast<uint64_t>(match)), cluster.now()));
  EXPECT_EQ(result.result(), R"({"scores":[{"player":"player-0","team":1,"score":3}]})");
  EXPECT_EQ(cluster.owner_of(match), nullptr);
  EXPECT_EQ(cluster.replica->view()->zone(static_cast<uint64_t>(match)), nullptr);
}

TEST(Matches, OneThatNobodyEntersIsAbandoned) {
  Cluster cluster({{"session.token_lifetime_ms", 1000.0}}, 1);
  const ZoneId match = cluster.start_match();
  cluster.run(13s);
  EXPECT_TRUE(tables::parse<v1::MatchResult>(
                  cluster.store().get_one(tables::result(static_cast<uint64_t>(match)), cluster.now()))
                  .abandoned());
  EXPECT_EQ(cluster.owner_of(match), nullptr);
}

}  // namespace
}  // namespace reckon::testing
