#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

/// A viewer, and a runner whose drawn x it notes on every frame.
class Watching : public ::testing::Test {
 protected:
  Watching() {
    viewer_.on_frame = [this] { path_.push_back(viewer_.sees(runner_.client.entity())->position.x); };
  }

  /// Between frames, from `first` on.
  [[nodiscard]] std::vector<float> steps(size_t first = 0) const {
    std::vector<float> all;
    for (size_t frame = first + 1; frame < path_.size(); ++frame) all.push_back(path_[frame] - path_[frame - 1]);
    return all;
  }

  [[nodiscard]] Duration delay() { return scene_.network.now() - 50ms - viewer_.client.view_time(viewer_.now()); }

  Scene scene_{{{"world.size_m", std::array{600.0, 600.0}}, {"world.view_radius_m", 500.0}}};
  TestPlayer& viewer_ = scene_.add({100, 100, 0});
  TestPlayer& runner_ = scene_.add({10, 110, 0});
  std::vector<float> path_;
};

constexpr float kStepM = 6.0F / 60;

TEST_F(Watching, OneThatStandsTenSecondsAndThenRunsNeitherCreepsNorJumps) {
  scene_.run(10s);
  runner_.run({6, 0, 0});
  scene_.run(100ms);
  EXPECT_EQ(std::ranges::max(path_), 10);
  scene_.run(2s);
  EXPECT_GE(std::ranges::min(steps()), 0);
  EXPECT_LT(std::ranges::max(steps()), 2.2F * kStepM);
  EXPECT_GT(path_.back(), 21);
}

TEST_F(Watching, ASteadyTargetMovesEvenlyAtAnyFrameRateAndInStepsWithoutInterpolation) {
  runner_.run({6, 0, 0});
  for (const int fps : {20, 60, 144}) {
    viewer_.frame_time = Duration(1s) / fps;
    scene_.run(4s);
    path_.clear();
    scene_.run(1s);
    EXPECT_GT(std::ranges::min(steps()), 0.5 * 6 / fps) << fps;
    EXPECT_LT(std::ranges::max(steps()), 1.5 * 6 / fps) << fps;
  }
  viewer_.client.options.interpolation = false;
  path_.clear();
  scene_.run(1s);
  EXPECT_NEAR(std::ranges::count(steps(), 0.0F), 144 - 30, 3);
}

TEST_F(Watching, ASteadyTargetNeverStallsAfterFiveSecondsAtOneFrameASecond) {
  runner_.run({6, 0, 0});
  scene_.run(1s);
  viewer_.frame_time = 1s;
  scene_.run(5s);
  viewer_.frame_time = Duration(1s) / 60;
  path_.clear();
  scene_.run(6s);
  EXPECT_GT(std::ranges::min(steps(1)), 0.4F * kStepM);
  EXPECT_LT(std::ranges::max(steps(1)), 1.8F * kStepM);
  EXPECT_LT(delay(), 100ms);
}

TEST_F(Watching, WhenDataRunsOutATargetSlowsToAStopAndIsEasedBack) {
  runner_.run({6, 0, 0});
  scene_.run(2s);
  path_.clear();
  viewer_.lose_down = 45;
  scene_.run(1400ms);
  const std::vector<float> coasting = steps(12);
  EXPECT_TRUE(std::ranges::is_sorted(coasting, [](float a, float b) { return a > b + 1e-4F; })) << "it only slows";
  EXPECT_GT(coasting.front(), 0.3F * kStepM);
  EXPECT_LT(coasting.back(), 0.02F * kStepM);

  scene_.run(1500ms);
  EXPECT_GE(std::ranges::min(steps()), 0);
  EXPECT_LT(std::ranges::max(steps()), 1.6) << "it was 7 m behind";
  EXPECT_NEAR(path_.back(), scene_.in_zone(runner_).position.x - 6 * 0.15, 0.4);
}

TEST_F(Watching, TheDelayFollowsJitterUpAndDown) {
  scene_.run(3s);
  const Duration calm = delay();
  viewer_.link_config.jitter = 45ms;
  scene_.run(6s);
  EXPECT_GT(delay(), calm + 20ms);
  viewer_.link_config.jitter = {};
  scene_.run(8s);
  EXPECT_NEAR(to_milliseconds(delay()), to_milliseconds(calm), 12);
}

}  // namespace
}  // namespace reckon::testing
