#include <gmock/gmock.h>

#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

using ::testing::IsEmpty;

/// A world of 60 m by 60 m in four zones, on as many servers as the parameter says.
class Borders : public ::testing::TestWithParam<int> {
 protected:
  void TearDown() override { EXPECT_THAT(cluster_.complaints, IsEmpty()); }

  Cluster cluster_{{{"world.grid", std::array{2.0, 2.0}}}, GetParam()};
};

TEST_P(Borders, AThousandCrossingsLoseNothingAndNobodyFlickers) {
  std::vector<ClusterPlayer*> runners;
  const auto run_along = [&](const std::function<Vec3(float)>& path) {
    ClusterPlayer& runner = *runners.emplace_back(&cluster_.add(path(0)));
    runner.on_tick = [&runner, path, seconds = 0.0F]() mutable { runner.head_for(path(seconds += 1.0F / 30)); };
  };
  // Round the corner, tightly and widely; to and fro over a line and through the corner; and trembling on a line.
  for (const float radius : {1.8F, 2.5F, 6.0F})
    run_along([=](float t) { return Vec3{30, 30, 0} + rotated({radius, 0, 0}, t * 400 / radius); });
  run_along([](float t) { return Vec3{30 + 2 * sin_degrees(t * 220), 20, 0}; });
  run_along([](float t) { return Vec3{30, 30, 0} + Vec3{1, 1, 0} * (2 * sin_degrees(t * 180)); });
  run_along([](float t) { return Vec3{40, 30 + 0.5F * sin_degrees(t * 700), 0}; });
  ClusterPlayer& watcher = cluster_.add(Vec3{20, 40, 0});
  cluster_.run(2s);

  int flickers = 0;
  float longest_step_m = 0;
  std::map<std::pair<const ClusterPlayer*, EntityId>, Vec3> drawn;
  for (ClusterPlayer* viewer : {&watcher, runners[0]}) {
    viewer->on_frame = [&, viewer] {
      for (const ClusterPlayer* runner : runners) {
        const std::optional<DrawnEntity> seen = viewer->sees(runner->client.entity());
        flickers += runner != viewer && !seen ? 1 : 0;
        if (!seen) continue;
        Vec3& before = drawn.try_emplace({viewer, seen->id}, seen->position).first->second;
        longest_step_m = std::max(longest_step_m, distance(std::exchange(before, seen->position), seen->position));
      }
    };
  }
  cluster_.on_step = [&] {
    for (const ClusterPlayer* runner : runners) ASSERT_LE(cluster_.homes_of(*runner).size(), 1);
  };
  for (ClusterPlayer* runner : runners) runner->start_measuring();
  const auto crossings = [&] {
    int total = 0;
    for (const ClusterPlayer* runner : runners) total += runner->crossings;
    return total;
  };
  cluster_.run_until([&] { return crossings() >= 1000; }, 5min);

  EXPECT_GE(crossings(), 1000);
  EXPECT_EQ(flickers, 0);
  EXPECT_LT(longest_step_m, 0.4F) << "a frame at 8 m/s is 0.12 m";
  EXPECT_EQ(runners.back()->crossings, 0);
  for (ClusterPlayer* runner : runners) {
    EXPECT_LE(runner->longest_gap, 70ms);
    EXPECT_EQ(runner->recoveries, 0);
    EXPECT_EQ(runner->client.corrections().count, 0);
  }
}

TEST_P(Borders, PlayersSeeHitAndKillEachOtherAcrossOne) {
  ClusterPlayer& shooter = cluster_.add(Vec3{25, 10, 0});
  ClusterPlayer& target = cluster_.add(Vec3{36, 10, 0});
  ASSERT_NE(shooter.client.zone(), target.client.zone());
  target.on_tick = [&, degrees = 0.0F]() mutable { target.head_for({36, 10 + 4 * sin_degrees(degrees += 4), 0}); };
  shooter.on_tick = [&] {
    const std::optional<DrawnEntity> seen = shooter.sees(target.client.entity());
    if (!seen || !seen->state->as<arena::Player>().alive()) return;
    shooter.controls.aim = aim_along(seen->position + arena::kChest - shooter.predicted().position - arena::kEye);
    shooter.client.command({arena::kFireRifle});
    shooter.client.name_of(seen->id);
  };
  cluster_.run_until([&] { return !cluster_.state_of(target).alive(); });
  cluster_.run(1s);
  EXPECT_EQ(cluster_.state_of(shooter).hits, 5);
  EXPECT_LE(cluster_.state_of(shooter).shots, 6);
  EXPECT_EQ(cluster_.state_of(shooter).score, 1);
  EXPECT_EQ(shooter.client.name_of(target.client.entity()), target.name);
}

TEST_P(Borders, ARocketFliesOverOneAndItsOwnerGetsTheCredit) {
  ClusterPlayer& shooter = cluster_.add(Vec3{20, 10, 0});
  const ClusterPlayer& target = cluster_.add(Vec3{45, 10, 0});
  cluster_.in_zone_of(target, [&](ZoneAccess& zone) {
    zone.edit<arena::Player>(target.client.entity(), [](auto& self) { self.health = 1; });
  });
  shooter.on_tick = [&] { shooter.client.command({arena::kFireRocket}); };
  cluster_.run(1400ms);
  EXPECT_FALSE(cluster_.state_of(target).alive());
  EXPECT_EQ(cluster_.state_of(shooter).score, 1);
}

TEST_P(Borders, ARejoinFindsThePlayerInTheZoneThatItHasCrossedTo) {
  ClusterPlayer& first = cluster_.add(Vec3{28, 10, 0});
  first.on_tick = [&] { first.head_for({35, 10, 0}); };
  cluster_.run_until([&] { return first.crossings == 1; });
  const ClusterPlayer& second = cluster_.connect(first.name, cluster_.token_for(first.name, world_zone(0, 0)));
  cluster_.run(2s);
  EXPECT_EQ(first.client.end_reason(), kReplacedReason);
  EXPECT_EQ(second.client.entity(), first.client.entity());
  EXPECT_EQ(cluster_.homes_of(second).size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Servers, Borders, ::testing::Values(1, 2, 4));

TEST(BorderFaults, ACrashOfEitherSideJustAfterACrossingLeavesThePlayerInOneZone) {
  for (const uint32_t cell : {0, 1}) {
    for (Duration delay = 0ms; delay <= 900ms; delay += delay < 100ms ? 20ms : 200ms) {
      SCOPED_TRACE(fmt::format("cell {}, {} ms", cell, delay / 1ms));
      Cluster cluster({{"world.grid", std::array{2.0, 1.0}}}, 2);
      ClusterPlayer& player = cluster.add(Vec3{25, 10, 0});
      cluster.in_zone_of(player, [&](ZoneAccess& zone) {
        zone.edit<arena::Player>(player.client.entity(), [](auto& self) { self.score = 9; });
      });
      cluster.run(1s);
      const EntityId entity = player.client.entity();
      player.on_tick = [&] { player.head_for({40, 10, 0}); };
      cluster.run_until([&] { return cluster.owner_of(world_zone(0, 0))->node->host().stats().handoffs_out == 1; });
      cluster.run(delay);
      cluster.owner_of(world_zone(0, cell))->crash();
      cluster.run(4s);
      ASSERT_TRUE(player.is_playing()) << player.client.end_reason();
      ASSERT_EQ(cluster.homes_of(player).size(), 1);
      EXPECT_EQ(player.client.entity(), entity);
      EXPECT_EQ(cluster.state_of(player).score, 9);
      EXPECT_LE(player.longest_gap, 2s);
      EXPECT_THAT(cluster.complaints, IsEmpty());
    }
  }
}

TEST(BorderFaults, AZoneKeepsAPlayerThatItCannotHandOver) {
  Cluster cluster({{"world.grid", std::array{2.0, 1.0}}}, 2);
  ClusterPlayer& player = cluster.add(Vec3{25, 10, 0});
  cluster.servers.front().cut_from_peers = true;
  player.on_tick = [&] { player.head_for({50, 10, 0}); };
  cluster.run(6s);
  EXPECT_EQ(player.crossings, 0);
  cluster.servers.front().cut_from_peers = false;
  cluster.run(2s);
  EXPECT_EQ(player.crossings, 1);
  EXPECT_EQ(player.client.corrections().count, 0);
  EXPECT_LE(player.longest_gap, 70ms);
}

}  // namespace
}  // namespace reckon::testing
