#pragma once

#include <gmock/gmock.h>

#include "authority/history/replay.h"
#include "placement/admin/fault_controls.h"
#include "placement/faults/fault_records.h"
#include "placement/seats/seating.h"
#include "support/cluster/cluster.h"
#include "support/granted.h"

namespace reckon::testing {

/// Four servers and a 2 by 2 world, with a player who has a score in each cell.
class FaultyFleet : public ::testing::Test {
 protected:
  static constexpr ZoneId kBadCell = world_zone(0, 0);
  static constexpr int32_t kScore = 7;

  explicit FaultyFleet(const std::string& build = "") : cluster_({{"world.grid", std::array{2.0, 2.0}}}, 0) {
    for (int i = 0; i < 4; ++i) cluster_.add_server(test_game(), build);
    cluster_.run(3s);
    for (const Vec3 place : {Vec3{15, 15, 0}, {45, 15, 0}, {15, 45, 0}, {45, 45, 0}}) {
      ClusterPlayer& player = cluster_.add(place);
      cluster_.in_zone_of(player, [&](ZoneAccess& zone) {
        zone.edit<arena::Player>(player.client.entity(), [](arena::Player& state) { state.score = kScore; });
      });
    }
    cluster_.run(1s);
  }
  void TearDown() override {
    script() = {};
    EXPECT_THAT(cluster_.complaints, ::testing::IsEmpty());
  }

  ClusterPlayer& player(int number) { return *std::next(cluster_.players.begin(), number); }
  static bool is_bad_cell(const ZoneAccess* zone) { return zone != nullptr && zone->area().contains({15, 15, 0}); }
  [[nodiscard]] int64_t servers_alive() const {
    return std::ranges::count_if(cluster_.servers, [](const auto& server) { return server.node != nullptr; });
  }
  /// Rules that change their ways at a tick do the same in a replay.
  [[nodiscard]] Tick next_tick() const { return cluster_.model().rate().tick_at(cluster_.now()) + 1; }
  std::vector<v1::Fault> faults() { return read_faults(cluster_.store(), cluster_.now()); }

  /// In a replay, where no server is running, every kind is a throw.
  void fail(HookFailure::Kind kind) const {
    if (kind == HookFailure::Kind::kThrow || cluster_.running == nullptr) throw std::runtime_error("oops");
    cluster_.running->die_in_hook(kind);
  }

  /// The cell fails on each tick for as long as it has its first player, so its checkpoints fail too.
  void poison_the_cell(HookFailure::Kind kind) {
    script().before = [this, kind, from = next_tick()](Hook hook, const ZoneAccess* zone, std::string_view) {
      if (hook == Hook::kTick && zone->tick() >= from && zone->owns(player(0).client.entity())) fail(kind);
    };
  }

  void expect_playing_as_before(ClusterPlayer& who) {
    ASSERT_TRUE(who.is_playing()) << who.name << ": " << who.client.end_reason();
    EXPECT_EQ(cluster_.state_of(who).score, kScore) << who.name;
  }

  Answer<v1::JoinResponse> join(const std::string& name) {
    v1::JoinRequest request;
    request.set_player(name);
    return join_world(*cluster_.replica, request, cluster_.now());
  }

  std::string recording_of(const v1::Fault& fault) {
    v1::GetFaultRequest request;
    request.set_id(fault.id());
    return granted(get_fault(*cluster_.replica, request, cluster_.now())).recording();
  }

  static ReplayOutcome replayed(std::string_view file, const ServerGame& game = test_game()) {
    return granted(replay(game, [&](MutableBytes bytes) {
      const size_t size = file.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
      file.remove_prefix(size);
      return size;
    }));
  }

  void expect_to_replay(const v1::Fault& fault) {
    const ReplayOutcome outcome = replayed(recording_of(fault));
    ASSERT_TRUE(outcome.thrown) << fault.hook();
    EXPECT_EQ(outcome.thrown->tick.count, fault.tick());
    EXPECT_EQ(kHookNames[static_cast<size_t>(outcome.thrown->hook)], fault.hook());
    EXPECT_EQ(outcome.thrown->player, fault.player());
  }

  Cluster cluster_;
};

}  // namespace reckon::testing
