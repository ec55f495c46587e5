#include <gmock/gmock.h>

#include "authority/history/checkpoint.h"
#include "authority/world/formats.h"
#include "support/cluster/cluster.h"
#include "support/rig.h"

namespace reckon::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// The west zone has a pet, which it hands to the east one.
class LongPartition : public ::testing::Test {
 protected:
  LongPartition() {
    in_zone(0, [&](ZoneAccess& zone) { pet_ = zone.spawn(kPet, State::of(Pet{{25, 10, 0}, 7}), {}); });
    cluster_.run(1s);
  }
  void TearDown() override { EXPECT_THAT(cluster_.complaints, IsEmpty()); }

  Cluster::Server& server(uint32_t cell) { return *cluster_.owner_of(world_zone(0, cell)); }
  HostedZone& hosted(uint32_t cell) { return *server(cell).node->host().find(world_zone(0, cell)); }

  void in_zone(uint32_t cell, const std::function<void(ZoneAccess&)>& action) {
    bool done = false;
    script().on_tick = [&](ZoneAccess& zone) {
      if (zone.area().contains({cell == 0 ? 10.0F : 50.0F, 10, 0}) && !std::exchange(done, true)) action(zone);
    };
    cluster_.run_until([&] { return done; });
    script().on_tick = nullptr;
  }

  void send_over() {
    in_zone(0, [&](ZoneAccess& zone) { zone.teleport(pet_, {40, 10, 0}); });
  }

  /// The parcel arrives, and no receipt does.
  void send_over_and_cut() {
    cluster_.control_delay = 200ms;
    send_over();
    cluster_.run_until([&] { return !hosted(0).journal().is_holding(); });
    server(0).cut_from_peers = true;
    cluster_.control_delay = {};
    cluster_.run(1s);
    ASSERT_THAT(owners(), ElementsAre(1));
  }

  void heal() {
    for (Cluster::Server& each : cluster_.servers) each.cut_from_peers = false;
    cluster_.run(3s);
  }

  std::vector<uint32_t> owners() {
    std::vector<uint32_t> cells;
    for (const uint32_t cell : {0, 1}) {
      const Entities& entities = hosted(cell).simulation().entities();
      if (entities.find(pet_) != nullptr && entities.owned(entities.find(pet_)->index)) cells.push_back(cell);
    }
    return cells;
  }

  void expect_nothing_kept() {
    cluster_.run(40s);
    for (const uint32_t cell : {0, 1}) {
      v1::Checkpoint saved;
      hosted(cell).save(SaveDepth::kCheckpoint, saved);
      EXPECT_EQ(saved.sent_size() + saved.taken_size(), 0) << cell;
    }
  }

  Cluster cluster_{{{"world.grid", std::array{2.0, 1.0}}}, 3};
  EntityId pet_{};
};

TEST_F(LongPartition, AnEntityThatWasOnItsWayArrivesAfterwards) {
  server(0).cut_from_peers = true;
  send_over();
  cluster_.run(70s);
  ASSERT_THAT(owners(), IsEmpty());
  heal();
  ASSERT_THAT(owners(), ElementsAre(1));
  EXPECT_EQ(hosted(1).simulation().entities().find(pet_)->entity.state.as<Pet>().hunger, 7);
  expect_nothing_kept();
}

TEST_F(LongPartition, AnEntityThatWasOnItsWayOutlivesACrashOfItsSender) {
  server(1).cut_from_peers = true;
  send_over();
  cluster_.run(40s);
  server(0).crash();
  cluster_.run(5s);
  heal();
  EXPECT_THAT(owners(), ElementsAre(1));
}

TEST_F(LongPartition, AnEntityThatItsReceiverCouldNotCheckpointOutlivesACrashThere) {
  server(1).cut_from_matchmaker = true;
  send_over();
  cluster_.run(200ms);
  ASSERT_THAT(owners(), ElementsAre(1));
  cluster_.matchmaker_is_down = true;
  server(1).crash();
  cluster_.run(40s);
  cluster_.restart_matchmaker(false);
  cluster_.run(10s);
  EXPECT_THAT(owners(), ElementsAre(1));
}

TEST_F(LongPartition, AnEntityThatArrivedAndWasDespawnedDoesNotArriveAgain) {
  send_over_and_cut();
  in_zone(1, [&](ZoneAccess& zone) { zone.despawn(pet_); });
  cluster_.run(70s);
  heal();
  EXPECT_THAT(owners(), IsEmpty());
  expect_nothing_kept();
}

TEST_F(LongPartition, ARestoredReceiverStillKnowsWhatArrived) {
  send_over_and_cut();
  in_zone(1, [&](ZoneAccess& zone) { zone.despawn(pet_); });
  cluster_.run(50s);
  server(1).crash();
  cluster_.run(5s);
  heal();
  EXPECT_THAT(owners(), IsEmpty());
}

TEST_F(LongPartition, APlayerThatWasOnItsWayAndHasJoinedAgainIsInOneZone) {
  ClusterPlayer& first = cluster_.add(Vec3{25, 10, 0});
  server(0).cut_from_peers = true;
  cluster_.in_zone_of(first, [&](ZoneAccess& zone) { zone.teleport(first.client.entity(), {40, 10, 0}); });
  cluster_.run(45s);
  ASSERT_THAT(cluster_.homes_of(first), IsEmpty());
  const ClusterPlayer& second = cluster_.connect(first.name, cluster_.token_for(first.name, world_zone(0, 0)));
  cluster_.run(2s);
  const EntityId entity = second.client.entity();
  heal();
  EXPECT_TRUE(second.is_playing()) << second.client.end_reason();
  EXPECT_EQ(second.client.entity(), entity);
  EXPECT_EQ(cluster_.homes_of(second).size(), 1);
}

/// One zone, given parcels as a neighbour would send them.
class LateCopies : public ::testing::Test {
 protected:
  LateCopies() { rig_.open_zone(); }

  /// Whether the zone takes it. If so, it is removed again.
  bool takes(uint32_t id, Tick sent, bool late) {
    Zone& zone = rig_.hosted().zone();
    v1::PeerMessage message;
    message.set_from_zone(static_cast<uint64_t>(world_zone(0, 1)));
    message.set_layout(layout_of(rig_.model().config().world));
    v1::Parcel& parcel = late ? *message.mutable_late_parcel() : *message.mutable_parcel();
    parcel.set_kept_until_settled(late);
    parcel.set_tick(sent.count);
    *parcel.mutable_formats() = zone.formats();
    parcel.mutable_entity()->set_id(id);
    parcel.mutable_entity()->set_term(1);
    parcel.mutable_entity()->mutable_player()->set_id(id);
    write_words(rig_.model().player(), State::of(arena::Player{}), *parcel.mutable_entity()->mutable_state());
    rig_.hosted().borders().deliver(std::move(message));
    rig_.run(1);
    const EntityRecord* record = zone.simulation().entities().find(EntityId{id});
    if (record != nullptr) zone.give_up(*record, false);
    return record != nullptr;
  }

  v1::Checkpoint save() {
    v1::Checkpoint saved;
    rig_.hosted().save(SaveDepth::kCheckpoint, saved);
    return saved;
  }

  SeededEntropy entropy_{1};
  Rig rig_{small_arena({{"world.grid", std::array{2.0, 1.0}}}), clear_cipher(), entropy_};
  const Tick start_ = rig_.model().rate().tick_at(rig_.now());
};

TEST_F(LateCopies, OfWhatAnOlderReleaseSentAreRefusedOnceItIsForgotten) {
  ASSERT_TRUE(takes(101, start_, false));
  rig_.run(40 * 30);
  const v1::Checkpoint saved = save();
  ASSERT_EQ(saved.taken_size(), 0);
  rig_.open_zone(&saved, true);
  EXPECT_FALSE(takes(101, start_, true));
  EXPECT_TRUE(takes(103, start_ + 30, true));
}

TEST_F(LateCopies, OfWhatAnOlderReleaseMayHaveTakenAndForgottenAreRefused) {
  rig_.run(40 * 30);
  v1::Checkpoint saved = save();
  saved.clear_lists_parcel_senders();
  rig_.open_zone(&saved, true);
  EXPECT_FALSE(takes(101, start_, true));
  EXPECT_TRUE(takes(103, start_ + 8 * 30, true));
}

}  // namespace
}  // namespace reckon::testing
