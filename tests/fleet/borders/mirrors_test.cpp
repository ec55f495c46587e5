#include <gmock/gmock.h>

#include "placement/leases/moving.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

using ::testing::Each;
using ::testing::IsEmpty;
using ::testing::Pair;

/// The east zone has pets near the border. The west zone's rules pick up those that are wanted, whenever they find one.
class DespawnedMirrors : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(cluster_.complaints, IsEmpty()); }

  static bool is_west(const ZoneAccess& zone) { return zone.area().contains({10, 10, 0}); }

  void lay_out(size_t count) {
    script().on_tick = [this, count](ZoneAccess& zone) {
      while (!is_west(zone) && pets_.size() < count) pets_.push_back(zone.spawn(kPet, State::of(Pet{{33, 10, 0}}), {}));
      if (each_tick_) each_tick_(zone);
      for (size_t i = 0; is_west(zone) && i < std::min(wanted_, pets_.size()); ++i) {
        if (zone.find(pets_[i]) == nullptr) continue;
        zone.despawn(pets_[i]);
        ++paid_[pets_[i]];
      }
    };
    cluster_.run(1s);
  }

  bool has(uint32_t cell, EntityId id) {
    const ZoneId zone = world_zone(0, cell);
    return cluster_.owner_of(zone)->node->host().find(zone)->simulation().entities().find(id) != nullptr;
  }

  void expect_each_paid_once() {
    EXPECT_EQ(paid_.size(), pets_.size());
    EXPECT_THAT(paid_, Each(Pair(::testing::_, 1)));
    for (const EntityId pet : pets_) EXPECT_FALSE(has(0, pet) || has(1, pet));
  }

  void pick_up_through_a_move_of(uint32_t cell) {
    lay_out(120);
    cluster_.control_delay = 300ms;
    each_tick_ = [this](ZoneAccess& zone) { wanted_ += is_west(zone) ? 1 : 0; };
    const Cluster::Server* before = cluster_.owner_of(world_zone(0, cell));
    ASSERT_TRUE(request_move(*cluster_.replica, static_cast<uint64_t>(world_zone(0, cell)), "", cluster_.now()));
    cluster_.run_until([&] { return before->node->host().stats().zones_sent > 0; });
    ASSERT_LT(wanted_, pets_.size());
    cluster_.run(10s);
    expect_each_paid_once();
  }

  Cluster cluster_{{{"world.grid", std::array{2.0, 1.0}}}, 3};
  std::vector<EntityId> pets_;
  size_t wanted_ = 0;
  std::map<EntityId, int> paid_;
  std::function<void(ZoneAccess&)> each_tick_;
};

TEST_F(DespawnedMirrors, StayGoneWhileTheOwnerStillListsThem) {
  lay_out(2);
  for (const Duration delay : {0ms, 600ms}) {
    cluster_.control_delay = delay;
    ++wanted_;
    cluster_.run(6s);
  }
  expect_each_paid_once();
}

TEST_F(DespawnedMirrors, StayGoneThroughAMoveOfTheZoneThatDespawnedThem) { pick_up_through_a_move_of(0); }

TEST_F(DespawnedMirrors, StayGoneThroughAMoveOfTheirOwner) { pick_up_through_a_move_of(1); }

TEST_F(DespawnedMirrors, StayGoneThroughACrashOfEitherServerWhileTheEditIsOnItsWay) {
  lay_out(2);
  for (const uint32_t cell : {0, 1}) {
    ++wanted_;
    cluster_.run_until([&] { return paid_.size() == wanted_; });
    Cluster::Server& server = *cluster_.owner_of(world_zone(0, cell));
    server.crash();
    cluster_.run(6s);
    server.start();
    cluster_.run(3s);
  }
  expect_each_paid_once();
}

TEST_F(DespawnedMirrors, StayGoneThroughAShortPartition) {
  lay_out(1);
  cluster_.owner_of(world_zone(0, 0))->cut_from_peers = true;
  wanted_ = 1;
  cluster_.run(2500ms);
  cluster_.owner_of(world_zone(0, 0))->cut_from_peers = false;
  cluster_.run(6s);
  expect_each_paid_once();
}

TEST_F(DespawnedMirrors, StayGoneWhenTheEntityWasAlreadyBeingHandedOver) {
  lay_out(1);
  cluster_.control_delay = 400ms;
  each_tick_ = [this](ZoneAccess& zone) {
    if (!is_west(zone) && std::exchange(wanted_, 1) == 0) zone.teleport(pets_[0], {25, 10, 0});
  };
  cluster_.run(6s);
  expect_each_paid_once();
}

TEST_F(DespawnedMirrors, ComeBackIfTheOwnerNeverHeard) {
  lay_out(1);
  cluster_.owner_of(world_zone(0, 0))->cut_from_peers = true;
  wanted_ = 1;
  cluster_.run(100ms);
  wanted_ = 0;
  ASSERT_FALSE(has(0, pets_[0]));
  cluster_.run(7s);
  cluster_.owner_of(world_zone(0, 0))->cut_from_peers = false;
  cluster_.run(2s);
  EXPECT_TRUE(has(1, pets_[0]));
  EXPECT_TRUE(has(0, pets_[0]));
}

}  // namespace
}  // namespace reckon::testing
