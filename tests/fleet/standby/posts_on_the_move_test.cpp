#include <gtest/gtest.h>

#include "placement/leases/moving.h"
#include "support/bazaar_scene.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

class TimersOnTheMove : public ::testing::Test {
 protected:
  void TearDown() override { script() = {}; }

  Cluster cluster_{{}, 3, 1, 5ms, scripted_bazaar()};
  ZoneId zone_ = world_zone(0, 0);
};

// Some fire, and more are set, while the target is loading them.
TEST_F(TimersOnTheMove, EachFiresOnceInItsTickThroughAMoveAndACrash) {
  std::multiset<Tick> pending;
  const auto set = [&](ZoneAccess& zone, Tick due) {
    zone.post_at(due, {singleton(bazaar::kBoard), {}, {}, std::bit_cast<std::array<uint8_t, 8>>(due)});
    pending.insert(due);
  };
  script().on_tick = [&](ZoneAccess& zone) {
    for (int i = 0, count = pending.empty() ? 20000 : 3; i < count; ++i)
      set(zone, zone.tick() + 1 + zone.random().below(400));
  };
  script().on_post = [&](ZoneAccess& zone, const Post& post) {
    ASSERT_EQ(static_cast<int64_t>(BitReader(post.bytes).read_u64()), zone.tick().count);
    ASSERT_TRUE(pending.extract(zone.tick()));
  };
  cluster_.run(2s);
  const Cluster::Server* first = cluster_.owner_of(zone_);
  ASSERT_TRUE(request_move(*cluster_.replica, static_cast<uint64_t>(zone_), "", cluster_.now()));
  cluster_.run(3s);
  ASSERT_NE(cluster_.owner_of(zone_), first);
  ASSERT_TRUE(cluster_.hosted(zone_)->journal().is_caught_up(cluster_.now()));
  cluster_.owner_of(zone_)->crash();
  cluster_.run(2s);
  script().on_tick = nullptr;
  cluster_.run(14s);
  EXPECT_EQ(pending.size(), 0);
}

TEST(LoneServer, WithManyPartsStillSavesBeforeAnEntityCrosses) {
  Cluster cluster({{"world.grid", std::array{2.0, 1.0}}}, 1, 1, 5ms, scripted_bazaar());
  std::vector<EntityId> crates;
  size_t next = 0;
  Tick sent;
  script().on_tick = [&](ZoneAccess& zone) {
    if (!zone.owns(singleton(bazaar::kBoard))) {
      if (sent == Tick{} || !zone.owns(crates[next - 1])) return;
      EXPECT_LT(zone.tick() - std::exchange(sent, {}), 12) << "a parcel that waits 15 ticks leaves unsaved";
      return;
    }
    while (crates.size() < 400) {
      crates.push_back(zone.spawn(bazaar::kTower, State::of(bazaar::Landmark{{1, 1, 0}}), {}));
      zone.put(crates.back(), bazaar::kReceipts, std::vector<uint8_t>(ZoneAccess::kMaxPartBytes));
    }
    if (sent != Tick{}) return;
    zone.teleport(crates[next++], {50, 1, 0});
    sent = zone.tick();
  };
  cluster.run(3s);
  script() = {};
  EXPECT_GT(next, 8);
}

}  // namespace
}  // namespace reckon::testing
