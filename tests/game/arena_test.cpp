#include <gtest/gtest.h>

#include <numbers>

#include "support/scene.h"

namespace reckon::testing {
namespace {

TEST(Math, AgreesWithTheCLibrary) {
  Random random(1);
  for (int i = 0; i < 10000; ++i) {
    const float angle = random.between(-720, 720);
    EXPECT_NEAR(sin_degrees(angle), std::sin(angle * std::numbers::pi / 180), 2e-6);
    EXPECT_NEAR(cos_degrees(angle), std::cos(angle * std::numbers::pi / 180), 2e-6);
    const Vec3 point = random.point_in({{-5, -5, 0}, {5, 5, 0}});
    EXPECT_NEAR(atan2_degrees(point.y, point.x), std::atan2(point.y, point.x) * 180 / std::numbers::pi, 1e-4);
  }
}

TEST(Arena, NoInputTakesAPlayerIntoAWallOrOutOfTheWorld) {
  const auto model = make_model({{"game.map", std::string("pillars")}});
  const Stage stage(model);
  Random random(3);
  State state = State::of(arena::Player{.position = {1, 1, 0}});
  arena::Controls controls;
  float highest = 0;
  for (int64_t tick = 0; tick < 20000; ++tick) {
    if (random.chance(0.05)) controls = {random.between(-1, 1), random.between(-1, 1), {}, random.chance(0.2)};
    stage.step(state, Input::of(controls), {tick});
    const Vec3 at = state.as<arena::Player>().position;
    ASSERT_TRUE(stage.world({}).bounds.contains(at, arena::kRadiusM - 1e-4F));
    ASSERT_GE(std::max(std::abs(std::fmod(at.x, 16.0F) - 8), std::abs(std::fmod(at.y, 16.0F) - 8)), 1.949F);
    highest = std::max(highest, at.z);
  }
  EXPECT_NEAR(highest, 1.3, 0.1);
}

TEST(Arena, APillarStopsAShot) {
  Scene scene({{"game.map", std::string("pillars")}});
  TestPlayer& shooter = scene.add({2, 8, 0});
  TestPlayer& target = scene.add({14, 8, 0});
  shooter.client.command({arena::kFireRifle});
  scene.run(1s);
  EXPECT_EQ(scene.in_zone(shooter).shots, 1);
  EXPECT_EQ(scene.in_zone(target).health, arena::kFullHealth);
}

TEST(Arena, FiveHitsKillScoreAndRespawn) {
  Scene scene;
  TestPlayer& shooter = scene.add({10, 10, 0});
  TestPlayer& target = scene.add({20, 10, 0});
  shooter.on_tick = [&] { shooter.client.command({arena::kFireRifle}); };
  scene.run(1800ms);
  EXPECT_EQ(target.predicted().health, 0);
  EXPECT_EQ(shooter.predicted().score, 1);
  EXPECT_FALSE(target.client.command({arena::kDash})) << "the dead do nothing";

  shooter.on_tick = nullptr;
  scene.run(2s);
  EXPECT_EQ(target.predicted().health, arena::kFullHealth);
  EXPECT_NE(target.predicted().position, (Vec3{20, 10, 0}));
}

TEST(Arena, ARocketKnocksItsVictimBack) {
  Scene scene;
  TestPlayer& shooter = scene.add({10, 10, 0});
  TestPlayer& target = scene.add({25, 10, 0});
  shooter.client.command({arena::kFireRocket});
  scene.run(2s);
  EXPECT_GT(scene.in_zone(target).position.x, 26);
  EXPECT_LT(scene.in_zone(target).health, 70);
  EXPECT_EQ(target.predicted().position, scene.in_zone(target).position);
}

TEST(Arena, FightingBotsKillEachOtherAndNobodyIsDropped) {
  const auto lab =
      experiment({{"game.map", std::string("pillars")}, {"game.pickups", 4.0}}, 12, {"fight"}, "rtt=80ms,loss=2%");
  EXPECT_TRUE(lab->measure(30s).passed());
  int score = 0;
  for (size_t bot = 0; bot < 12; ++bot) score += lab->zone_record(bot)->entity.state.as<arena::Player>().score;
  EXPECT_GT(score, 30);
}

}  // namespace
}  // namespace reckon::testing
