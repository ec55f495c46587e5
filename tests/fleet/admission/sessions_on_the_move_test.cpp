// What a session has under way when its zone is frozen or moved, or its player crosses a border.
#include <gmock/gmock.h>

#include "placement/leases/moving.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

constexpr ZoneId kMovingZone = world_zone(0, 0);

void send_numbered(ZoneAccess& zone, const ClusterPlayer& player, int count) {
  for (int i = 0; i < count; ++i)
    ASSERT_TRUE(zone.send(player.client.entity(), std::vector(16000, static_cast<uint8_t>(i))));
}

void expect_numbered(const ClusterPlayer& player, size_t count) {
  ASSERT_EQ(player.messages.size(), count);
  for (size_t i = 0; i < count; ++i)
    EXPECT_TRUE(player.messages[i] == std::vector(16000, static_cast<uint8_t>(i))) << i;
}

void order_move_of(Cluster& cluster, ZoneId zone) {
  ASSERT_TRUE(request_move(*cluster.replica, static_cast<uint64_t>(zone), "", cluster.now()));
}

/// The parameter says whether the move then goes through.
class FrozenZone : public ::testing::TestWithParam<bool> {
 protected:
  /// Returns with the zone frozen for some 300 ms more.
  void freeze() {
    cluster_.control_delay = 20ms;
    order_move_of(cluster_, kMovingZone);
    cluster_.run_until([&] { return hosted().is_frozen(); });
    target_.paused = true;
    frozen_ = state();
  }

  void expect_unchanged_and_thaw() {
    cluster_.run(300ms);
    ASSERT_TRUE(hosted().is_frozen());
    EXPECT_TRUE(state() == frozen_);
    if (!GetParam()) cluster_.run(200ms);
    target_.paused = false;
    cluster_.run(2s);
    EXPECT_EQ(cluster_.owner_of(kMovingZone), GetParam() ? &target_ : &source_);
    EXPECT_TRUE(other_.is_playing());
    EXPECT_THAT(cluster_.complaints, ::testing::IsEmpty());
  }

  HostedZone& hosted() { return *source_.node->host().find(kMovingZone); }
  const ZoneStats& stats() { return cluster_.owner_of(kMovingZone)->node->host().stats(); }
  /// All but when each session ends, which is the connection's business.
  std::string state() {
    v1::Checkpoint saved;
    hosted().save(SaveDepth::kLiveZone, saved);
    for (v1::SavedEntity& entity : *saved.mutable_entities()) {
      if (entity.has_player()) entity.mutable_player()->mutable_channel()->clear_ends_unix_ms();
    }
    return saved.SerializeAsString();
  }

  Cluster cluster_{{}, 2};
  ClusterPlayer& player_ = cluster_.add(Vec3{10, 10, 0}, "rtt=20ms");
  ClusterPlayer& other_ = cluster_.add(Vec3{20, 10, 0}, "rtt=20ms");
  Cluster::Server& source_ = *cluster_.owner_of(kMovingZone);
  Cluster::Server& target_ = &source_ == &cluster_.servers.front() ? cluster_.servers.back() : cluster_.servers.front();
  std::string frozen_;
};

TEST_P(FrozenZone, AGoodbyeAndItsLastWordsWaitForTheZoneThatCarriesOn) {
  freeze();
  int heard = 0;
  script().on_message = [&](ZoneAccess&, std::span<const uint8_t> message) { heard += message.size() == 3000 ? 1 : 0; };
  ASSERT_TRUE(player_.client.send_message(std::vector<uint8_t>(3000)));
  player_.client.close();
  expect_unchanged_and_thaw();
  EXPECT_EQ(heard, 1);
  EXPECT_THAT(cluster_.homes_of(player_), ::testing::IsEmpty());
  EXPECT_EQ(stats().departures.of(Departure::kLeft), 1);
}

TEST_P(FrozenZone, ATimeOutIsCarriedOutByTheZoneThatCarriesOn) {
  player_.stalled = true;
  const Time silent_since = cluster_.now();
  cluster_.run(9500ms);
  freeze();
  ASSERT_TRUE(hosted().zone().session_of(player_.id) != nullptr);
  expect_unchanged_and_thaw();
  cluster_.run_until([&] { return cluster_.homes_of(player_).empty(); }, 40s);
  // The new server never had the connection, so it counts from the move.
  EXPECT_NEAR(to_seconds(cluster_.now() - silent_since), GetParam() ? 40 : 30, 0.5);
}

TEST_P(FrozenZone, ANoticeAKickAndASendPolicyWaitToo) {
  freeze();
  v1::Notice notice;
  notice.set_id(1);
  notice.set_text("Hear ye.");
  v1::SendPolicy send;
  send.set_policy("fixed");
  v1::Revocation kick;
  kick.set_player(static_cast<uint64_t>(player_.id));
  kick.set_before_unix_ms(unix_ms(cluster_.now()));
  Transaction orders;
  orders.put(tables::notice(1), notice.SerializeAsString(), tables::kNoticeLifetime);
  orders.put(tables::send_override(), send.SerializeAsString(), 1h);
  orders.put(tables::revocation(player_.id), kick.SerializeAsString(), tables::kRevocationLifetime);
  cluster_.store().commit(orders, cluster_.now());
  cluster_.replica->refresh(cluster_.now());
  expect_unchanged_and_thaw();
  EXPECT_THAT(other_.notices, ::testing::ElementsAre("Hear ye."));
  EXPECT_EQ(other_.client.stage().send().policy, SendConfig::Policy::kFixed);
  EXPECT_EQ(player_.client.end_code(), EndCode::kKicked);
}

INSTANTIATE_TEST_SUITE_P(MoveSucceeds, FrozenZone, ::testing::Bool());

TEST(SessionsOnTheMove, ANoticeFromJustBeforeAMoveIsNotRepeated) {
  Cluster cluster({}, 2);
  const ClusterPlayer& player = cluster.add();
  v1::Notice notice;
  notice.set_id(1);
  Transaction order;
  order.put(tables::notice(1), notice.SerializeAsString(), tables::kNoticeLifetime);
  cluster.store().commit(order, cluster.now());
  cluster.run_until([&] { return !player.notices.empty(); });
  order_move_of(cluster, kMovingZone);
  cluster.run(3s);
  EXPECT_EQ(player.moves, 1);
  EXPECT_EQ(player.notices.size(), 1);
}

TEST(SessionsOnTheMove, ABacklogSurvivesAMoveAndDoesNotHoldItUp) {
  Cluster cluster({}, 2);
  const ClusterPlayer& player = cluster.add(Vec3{10, 10, 0});
  cluster.in_zone_of(player, [&](ZoneAccess& zone) { send_numbered(zone, player, 60); });
  order_move_of(cluster, kMovingZone);
  EXPECT_LT(cluster.run_until([&] { return player.moves == 1; }), 2s);
  cluster.in_zone_of(player, [&](ZoneAccess& zone) { EXPECT_LT(zone.send_room(player.client.entity()), 500'000); });
  cluster.run(9s);
  expect_numbered(player, 60);
  EXPECT_EQ(player.recoveries, 0);
  EXPECT_LT(player.longest_gap, 300ms);
  EXPECT_THAT(cluster.complaints, ::testing::IsEmpty());
}

TEST(SessionsOnTheMove, ABacklogCrossesABorder) {
  Cluster cluster({{"world.grid", std::array{2.0, 1.0}}}, 2);
  ClusterPlayer& player = cluster.add(Vec3{25, 10, 0});
  cluster.in_zone_of(player, [&](ZoneAccess& zone) { send_numbered(zone, player, 60); });
  player.on_tick = [&] { player.head_for({40, 10, 0}); };
  EXPECT_LT(cluster.run_until([&] { return player.crossings == 1; }), 2s);
  cluster.run(9s);
  expect_numbered(player, 60);
  EXPECT_EQ(player.recoveries, 0);
  EXPECT_LT(player.longest_gap, 300ms);
  EXPECT_THAT(cluster.complaints, ::testing::IsEmpty());
}

TEST(SessionsOnTheMove, AServerThatKnowsNoBacklogGetsWhatItCanHoldAndTheClientHearsOfTheRest) {
  Cluster cluster({}, 2);
  ClusterPlayer& player = cluster.add(Vec3{10, 10, 0});
  for (Cluster::Server& server : cluster.servers) {
    Host& host = server.node->host();
    host.on_standby_message = [take = host.on_standby_message](v1::PeerMessage& message) {
      for (int i = 0; i < message.offer().checkpoint().entities_size(); ++i) {
        auto& channel =
            *message.mutable_offer()->mutable_checkpoint()->mutable_entities(i)->mutable_player()->mutable_channel();
        EXPECT_LT(channel.unacked().size(), 63 * 1024);
        channel.clear_waiting();
      }
      take(message);
    };
  }
  cluster.in_zone_of(player, [&](ZoneAccess& zone) { send_numbered(zone, player, 60); });
  order_move_of(cluster, kMovingZone);
  cluster.run(4s);
  EXPECT_TRUE(player.is_playing());
  EXPECT_EQ(player.recoveries, 1);
  expect_numbered(player, player.messages.size());
}

TEST(SessionsOnTheMove, LastWordsOutlastTheZonesMove) {
  Cluster cluster({}, 2);
  const ClusterPlayer& player = cluster.add(Vec3{10, 10, 0});
  const Cluster::Server* source = cluster.owner_of(kMovingZone);
  cluster.in_zone_of(player, [&](ZoneAccess& zone) {
    send_numbered(zone, player, 30);
    zone.end_session(player.client.entity(), "Out.");
  });
  order_move_of(cluster, kMovingZone);
  cluster.run(2s);
  ASSERT_NE(cluster.owner_of(kMovingZone), source);
  cluster.run(4s);
  expect_numbered(player, 30);
  EXPECT_EQ(player.client.end_code(), EndCode::kEndedByRules);
}

TEST(SessionsOnTheMove, LastWordsArriveBeforeAMatchEnds) {
  Cluster cluster({}, 1);
  const ClusterPlayer& player = cluster.add({}, "rtt=100ms,loss=2%", cluster.start_match());
  cluster.in_zone_of(player, [&](ZoneAccess& zone) {
    send_numbered(zone, player, 20);
    zone.end_match("{}");
  });
  cluster.run(6s);
  expect_numbered(player, 20);
  EXPECT_EQ(player.client.end_code(), EndCode::kMatchOver);
}

TEST(SessionsOnTheMove, RulesEndTheSessionOfAMirror) {
  Cluster cluster({{"world.grid", std::array{2.0, 1.0}}}, 2);
  const ClusterPlayer& judge = cluster.add(Vec3{25, 10, 0});
  const ClusterPlayer& player = cluster.add(Vec3{35, 10, 0});
  cluster.in_zone_of(judge, [&](ZoneAccess& zone) {
    send_numbered(zone, player, 2);
    zone.end_session(player.client.entity(), "Out.");
  });
  cluster.run(2s);
  expect_numbered(player, 2);
  EXPECT_EQ(player.client.end_code(), EndCode::kEndedByRules);
  EXPECT_EQ(player.client.end_reason(), "Out.");
  EXPECT_THAT(cluster.homes_of(player), ::testing::IsEmpty());
}

TEST(SessionsOnTheMove, AStalledClientFindsItsCharacterOnAnotherServer) {
  for (const bool crashes : {false, true}) {
    Cluster cluster({}, 2);
    ClusterPlayer& player = cluster.add(Vec3{10, 10, 0});
    const EntityId entity = player.client.entity();
    player.stalled = true;
    cluster.run(3s);
    crashes ? cluster.owner_of(kMovingZone)->crash() : order_move_of(cluster, kMovingZone);
    cluster.run(14s);
    player.stalled = false;
    cluster.run(3s);
    EXPECT_TRUE(player.is_playing()) << player.client.end_reason();
    EXPECT_EQ(player.client.entity(), entity);
    EXPECT_EQ(player.recoveries, 0);
  }
}

// A restored zone lets in anyone who joined before it, in case the checkpoint lacks them.
TEST(SessionsOnTheMove, AnEndedSessionIsNotTakenForOneThatACrashLost) {
  Cluster cluster({}, 2);
  ClusterPlayer& player = cluster.add(Vec3{10, 10, 0});
  cluster.in_zone_of(player, [&](ZoneAccess& zone) { zone.end_session(player.client.entity(), "Out."); });
  player.path_bytes = 0;
  cluster.run(1s);
  cluster.owner_of(kMovingZone)->crash();
  cluster.run(3s);
  player.path_bytes = kMaxDatagramBytes;
  cluster.run(3s);
  EXPECT_EQ(player.client.end_code(), EndCode::kEndedByRules);
  EXPECT_THAT(cluster.homes_of(player), ::testing::IsEmpty());
}

TEST(SessionsOnTheMove, TokensAndRedirectsFitANarrowPath) {
  Cluster cluster({}, 3);
  const std::string token = cluster.token_for("ann", kMovingZone);
  order_move_of(cluster, kMovingZone);
  cluster.run(1s);
  ClusterPlayer& player = cluster.connect("ann", token);
  player.path_bytes = kRequestBytes;
  cluster.run(3s);
  order_move_of(cluster, kMovingZone);
  cluster.run(3s);
  EXPECT_EQ(player.moves, 1);
  cluster.owner_of(kMovingZone)->crash();
  cluster.run(4s);
  EXPECT_TRUE(player.is_playing()) << player.client.end_reason();
}

}  // namespace
}  // namespace reckon::testing
