// A bad build, or a server that cannot run the game, is kept from the fleet's zones.
#include "fleet/faults/faulty_fleet.h"
#include "placement/leases/moving.h"

namespace reckon::testing {
namespace {

class Rollout : public FaultyFleet {
 protected:
  Rollout() : FaultyFleet("old") {}

  void break_the_new_build(HookFailure::Kind kind = HookFailure::Kind::kThrow) {
    script().before = [this, kind](Hook hook, const ZoneAccess*, std::string_view) {
      if (hook == Hook::kTick && cluster_.running->build == "new") fail(kind);
    };
  }

  /// As a StatefulSet does: one at a time, and only while each new one stays ready. Returns how many it replaced.
  int roll(const std::string& build) {
    int replaced = 0;
    for (Cluster::Server& server : cluster_.servers) {
      if (server.node) server.node->terminate(20s);
      cluster_.run_until([&] { return !server.node; }, 25s);
      server.build = build;
      server.start();
      ++replaced;
      cluster_.run(15s);
      if (!server.node || !server.node->is_fit()) break;
    }
    return replaced;
  }

  void expect_nothing_lost() {
    for (int number = 0; number < 4; ++number) expect_playing_as_before(player(number));
    EXPECT_THAT(faults(), ::testing::Each(::testing::Property(&v1::Fault::outcome, v1::FAULT_OUTCOME_BUILD_BARRED)));
  }
};

TEST_F(Rollout, OfABuildThatThrowsEverywhereStopsByItselfAndLosesNothing) {
  break_the_new_build();
  EXPECT_EQ(roll("new"), 1);
  EXPECT_EQ(servers_alive(), 4);
  expect_nothing_lost();
  EXPECT_EQ(roll("mended"), 4);
  expect_nothing_lost();
}

TEST_F(Rollout, OfABuildThatCrashesEverywhereStopsToo) {
  break_the_new_build(HookFailure::Kind::kCrash);
  EXPECT_EQ(roll("new"), 1);
  EXPECT_EQ(servers_alive(), 3);
  expect_nothing_lost();
}

TEST_F(Rollout, OfABuildThatThrowsForEveryPlayerStopsToo) {
  for (int extra = 0; extra < 2; ++extra) cluster_.add(Vec3{17, 15, 0});
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view) {
    if (hook == Hook::kMessage && cluster_.running->build == "new") fail(HookFailure::Kind::kThrow);
  };
  Cluster::Server& fresh = cluster_.add_server(test_game(), "new");
  cluster_.run(1s);
  granted(request_move(*cluster_.replica, static_cast<uint64_t>(kBadCell), fresh.id(), cluster_.now()));
  cluster_.run(5s);
  EXPECT_FALSE(fresh.node->is_fit());
  EXPECT_EQ(fresh.zone_count(), 0);
}

TEST_F(Rollout, OnePlayersCrashBarsNoBuild) {
  Cluster::Server& fresh = cluster_.add_server(test_game(), "new");
  cluster_.run(1s);
  granted(request_move(*cluster_.replica, static_cast<uint64_t>(kBadCell), fresh.id(), cluster_.now()));
  cluster_.run(2s);
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view name) {
    if (hook == Hook::kMessage && name == player(0).name) fail(HookFailure::Kind::kCrash);
  };
  cluster_.run(4s);
  EXPECT_EQ(faults().at(0).outcome(), v1::FAULT_OUTCOME_RETRIED);
  EXPECT_THAT(cluster_.replica->view()->barred_builds, ::testing::IsEmpty());
}

TEST_F(Rollout, AZoneGoesBackWithAllThatItHadWhenItMoved) {
  break_the_new_build();
  Cluster::Server& fresh = cluster_.add_server(test_game(), "new");
  cluster_.run(1s);
  int32_t last_score = 0;
  script().on_tick = [&](ZoneAccess& zone) {
    if (!faults().empty() || !zone.owns(player(0).client.entity())) return;
    zone.edit<arena::Player>(player(0).client.entity(), [&](arena::Player& state) { last_score = ++state.score; });
  };
  granted(request_move(*cluster_.replica, static_cast<uint64_t>(kBadCell), fresh.id(), cluster_.now()));
  cluster_.run(5s);
  ASSERT_EQ(faults().size(), 1);
  EXPECT_EQ(cluster_.state_of(player(0)).score, last_score);

  EXPECT_FALSE(fresh.node->is_fit());
  v1::AllowBuildRequest request;
  request.set_build("new");
  granted(allow_build(*cluster_.replica, request, cluster_.now()));
  cluster_.run(1s);
  EXPECT_TRUE(fresh.node->is_fit());
}

TEST_F(Rollout, WithNoOldServerLeftTheStatesWaitForARollback) {
  break_the_new_build();
  const auto replace_all = [&](const std::string& build) {
    for (Cluster::Server& server : cluster_.servers) server.crash();
    for (Cluster::Server& server : cluster_.servers) {
      server.build = build;
      server.start();
    }
  };
  replace_all("new");
  cluster_.run(40s);
  EXPECT_THAT(faults(), ::testing::Each(::testing::Property(&v1::Fault::outcome, v1::FAULT_OUTCOME_BUILD_BARRED)));
  replace_all("old");
  cluster_.run(4s);
  for (int number = 0; number < 4; ++number) EXPECT_EQ(cluster_.state_of(player(number)).score, kScore);
}

TEST_F(Rollout, AFaultThatBothBuildsShareDoesNotLeaveTheNewOneBarred) {
  Cluster::Server& fresh = cluster_.add_server(test_game(), "new");
  cluster_.run(1s);
  granted(request_move(*cluster_.replica, static_cast<uint64_t>(kBadCell), fresh.id(), cluster_.now()));
  cluster_.run(3s);
  poison_the_cell(HookFailure::Kind::kThrow);
  cluster_.run(5s);
  ASSERT_EQ(faults().size(), 2);
  EXPECT_EQ(faults()[0].outcome(), v1::FAULT_OUTCOME_BUILD_BARRED);
  EXPECT_EQ(faults()[1].outcome(), v1::FAULT_OUTCOME_SET_ASIDE);
  EXPECT_TRUE(fresh.node->is_fit());
}

TEST_F(FaultyFleet, ABuildWhoseStepDiffersIsRefusedByNameAndOneWithAnotherFieldIsNot) {
  const Cluster::Server& other = cluster_.add_server(test_game_with_other_step());
  const Cluster::Server& armoured = cluster_.add_server(test_game_with_armour());
  cluster_.run(2s);
  EXPECT_THAT(other.refusal, ::testing::HasSubstr("player.position.x other values than in server server-1"));
  EXPECT_EQ(cluster_.replica->view()->server(other.id()), nullptr);
  EXPECT_FALSE(other.node->is_fit());
  EXPECT_TRUE(armoured.node->is_fit());
}

TEST(FirstServer, IsComparedWithTheMatchmakersBuild) {
  Cluster cluster({}, 0);
  const Cluster::Server& other = cluster.add_server(test_game_with_other_step());
  cluster.run(2s);
  EXPECT_THAT(other.refusal, ::testing::HasSubstr("the matchmaker's build"));
}

TEST_F(FaultyFleet, AServerThatCannotBuildTheGameSaysWhyAndGetsNoZoneUntilItCan) {
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view) {
    if (hook == Hook::kCreate && cluster_.running->build == "levelless") throw std::runtime_error("no level file");
  };
  const Cluster::Server& unfit = cluster_.add_server(test_game(), "levelless");
  cluster_.run(1s);
  cluster_.owner_of(kBadCell)->crash();
  cluster_.run(20s);
  EXPECT_FALSE(unfit.node->is_fit());
  EXPECT_EQ(unfit.zone_count(), 0);
  EXPECT_EQ(cluster_.replica->view()->server(unfit.id())->status().unfit(), "no level file");
  EXPECT_TRUE(cluster_.logged("no level file"));
  expect_playing_as_before(player(0));

  script().before = nullptr;
  cluster_.run(10s);
  EXPECT_TRUE(unfit.node->is_fit());
  EXPECT_EQ(unfit.zone_count(), 1);
}

TEST_F(FaultyFleet, ALeaseThatAServerCannotRunIsGivenUpWithItsStateWhole) {
  const Cluster::Server& spare = *cluster_.standby_of(kBadCell);
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view) {
    if (hook == Hook::kCreate && cluster_.running == &spare) throw std::runtime_error("the level file has gone");
  };
  cluster_.owner_of(kBadCell)->crash();
  cluster_.run(6s);
  expect_playing_as_before(player(0));
  EXPECT_EQ(faults().at(0).kind(), v1::FAULT_KIND_SETUP);
  EXPECT_EQ(faults().at(0).message(), "the level file has gone");
  EXPECT_EQ(spare.node->host().stats().checkpoints_refused, 0);
}

}  // namespace
}  // namespace reckon::testing
