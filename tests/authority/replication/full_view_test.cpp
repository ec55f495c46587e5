#include <gtest/gtest.h>

#include <set>

#include "support/scene.h"

namespace reckon::testing {
namespace {

constexpr Vec3 kMiddle{30, 30, 0};

/// A viewer among 6,000 still pets, from `nearest_m` to `farthest_m` away, whose view has filled.
class FullView : public ::testing::Test {
 protected:
  void fill(float nearest_m, float farthest_m) {
    viewer_.frame_time = 33ms;
    scene_.in_zone([&](ZoneAccess& zone) {
      for (int i = 0; i < 6000; ++i) {
        const float metres = nearest_m + (farthest_m - nearest_m) * static_cast<float>(i) / 6000;
        pets_.push_back(spawn(zone, kMiddle + rotated({metres, 0, 0}, static_cast<float>(i * 137 % 360))));
      }
    });
    scene_.run(3500ms);
    ASSERT_EQ(seen().size(), kMaxSlots);
  }

  static EntityId spawn(ZoneAccess& zone, Vec3 position) { return zone.spawn(kPet, State::of(Pet{position}), {}); }

  std::set<EntityId> seen() {
    std::set<EntityId> ids;
    for (const DrawnEntity& entity : viewer_.client.place_others(viewer_.now())) ids.insert(entity.id);
    return ids;
  }

  void expect_a_newcomer_to_be_seen_and_to_see(float metres) {
    TestPlayer& newcomer = scene_.add(kMiddle + Vec3{metres, 0, 0});
    newcomer.frame_time = 33ms;
    EXPECT_TRUE(viewer_.sees(newcomer.client.entity()));
    scene_.run(500ms);
    EXPECT_TRUE(newcomer.sees(viewer_.client.entity()));
  }

  Scene scene_;
  TestPlayer& viewer_ = scene_.add(kMiddle);
  std::vector<EntityId> pets_;
};

TEST_F(FullView, APlayerWhoJoinsAMetreAwayIsSeenAndSees) {
  fill(0, 28);
  expect_a_newcomer_to_be_seen_and_to_see(1);
}

TEST_F(FullView, APlayerMattersMoreThanNearerThings) {
  fill(0, 1);
  expect_a_newcomer_to_be_seen_and_to_see(25);
}

TEST_F(FullView, HoldsTheNearestAndKeepsThemWhileTheViewerDithers) {
  fill(0, 28);
  const std::set<EntityId> before = seen();
  EXPECT_TRUE(std::all_of(pets_.begin(), pets_.begin() + 3000, [&](EntityId id) { return before.contains(id); }));

  viewer_.on_tick = [&, degrees = 0.0F]() mutable { viewer_.run({3 * cos_degrees(degrees += 12), 0, 0}); };
  scene_.run(1500ms);
  const std::set<EntityId> settled = seen();
  for (int i = 0; i < 4; ++i) {
    scene_.run(250ms);
    EXPECT_TRUE(seen() == settled) << i;
  }
}

TEST_F(FullView, ShowsANearSpawnAtOnceUnlessTheGameHidesIt) {
  fill(0, 28);
  EntityId shown{};
  EntityId hidden{};
  script().visible = [&](const Entity& /*viewer*/, const Entity& entity) { return entity.id != hidden; };
  scene_.in_zone([&](ZoneAccess& zone) {
    shown = spawn(zone, kMiddle + Vec3{2, 0, 0});
    hidden = spawn(zone, kMiddle + Vec3{1, 0, 0});
  });
  scene_.run(250ms);
  EXPECT_TRUE(viewer_.sees(shown));
  EXPECT_FALSE(viewer_.sees(hidden));
  EXPECT_EQ(seen().size(), kMaxSlots);
}

}  // namespace
}  // namespace reckon::testing
