#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

TEST(Sessions, MessagesOfEverySizeComeBackOnceAndInOrderWhileThePlayerPlays) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0}, "rtt=100ms,loss=10%,reorder=5%,duplicate=5%");
  player.run({1, 1, 0});
  std::vector<std::vector<uint8_t>> sent;
  for (const size_t size : {0, 1, 95, 96, 97, 1200, 16384, 3}) {
    ASSERT_TRUE(player.client.send_message(sent.emplace_back(size, static_cast<uint8_t>(size))));
  }
  EXPECT_FALSE(player.client.send_message(std::vector<uint8_t>(16385)));
  scene.run(25s);
  EXPECT_TRUE(std::ranges::equal(player.events, sent, {}, &ClientEvent::message));
  EXPECT_LE(player.largest_datagram, 1200);
}

TEST(Sessions, ASecondConnectionTakesOverThePlayersEntity) {
  Scene scene({{"world.zone_capacity", 1.0}});
  TestPlayer& first = scene.add({10, 10, 0});
  TestPlayer& second = scene.connect(test_game().definition, PlayerId{0});
  scene.run(2s);
  EXPECT_EQ(first.client.end_reason(), "This player has connected from somewhere else.");
  EXPECT_EQ(second.client.entity(), first.client.entity());
  EXPECT_EQ(second.predicted().position, (Vec3{10, 10, 0}));
  second.run({5, 0, 0});
  scene.run(1s);
  EXPECT_GT(scene.in_zone(second).position.x, 14);
  EXPECT_EQ(scene.simulation().player_count(), 1);
}

TEST(Sessions, AFullZoneTurnsNewcomersAway) {
  Scene scene({{"world.zone_capacity", 1.0}});
  scene.add({10, 10, 0});
  EXPECT_EQ(scene.add({}).client.end_reason(), "The server is full.");
}

TEST(Sessions, AClosingZoneSaysWhy) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  scene.network.host().close_zone(scene.zone, "Closing time.");
  scene.run(500ms);
  EXPECT_EQ(player.client.end_reason(), "Closing time.");
}

TEST(Sessions, ASilentPlayerIsShownAsLaggingAndThenTimesOut) {
  Scene scene({{"session.grace_ms", 0.0}});
  TestPlayer& viewer = scene.add({10, 10, 0});
  TestPlayer& silent = scene.add({20, 10, 0});
  silent.paused = true;
  scene.run(2s);
  EXPECT_TRUE(viewer.sees(silent.client.entity())->lagging);
  EXPECT_EQ(scene.network.host().zones().at(scene.zone)->zone().census().lagging, 1);
  scene.run(9s);
  EXPECT_FALSE(viewer.sees(silent.client.entity()));
  EXPECT_EQ(scene.stats().departures.of(Departure::kTimedOut), 1);
}

TEST(Sessions, AnAdmittedClientThatSendsNonsenseHarmsOnlyItself) {
  Scene scene;
  TestPlayer& honest = scene.add({10, 10, 0});
  honest.run({1, 1, 0});
  SeededEntropy entropy(1);
  for (const bool keeps_the_header : {true, false}) {
    RawPlayer& vandal = scene.add_raw();
    vandal.on_frame = [&, keeps_the_header, self = &vandal] {
      for (int copy = 0; copy < 10; ++copy) {
        const auto junk = entropy.draw<std::array<uint8_t, 200>>();
        keeps_the_header ? self->send_packet(
                               [&](BitWriter& bits) { bits.write(BitReader(junk).read(7), 7), bits.write_bytes(junk); })
                         : self->connection.send(junk, scene.network.now());
      }
    };
    scene.run(10s);
  }
  EXPECT_GT(scene.stats().rejected.of(Rejection::kBadPayload), 100);
  EXPECT_GT(scene.stats().rejected.of(Rejection::kRateLimited), 1000);
  EXPECT_EQ(honest.client.status(), Client::Status::kPlaying);
  EXPECT_EQ(honest.client.corrections().count, 0);
}

TEST(Sessions, AClientThatTalksAndNeverAcknowledgesIsDropped) {
  Scene scene;
  TestPlayer& honest = scene.add({10, 10, 0});
  RawPlayer& deaf = scene.add_raw();
  deaf.on_frame = [&] {
    deaf.channel = Channel(Acks::continuing(deaf.channel.acks().last_sent(), 0, {}), deaf.channel.stream().position());
    deaf.send_packet([](BitWriter& bits) { write_inputs(bits, {}, false, {}, {}); });
  };
  scene.run(12s);
  EXPECT_EQ(scene.simulation().player_count(), 2);
  scene.run(2s);
  EXPECT_EQ(scene.stats().departures.of(Departure::kBacklog), 1);
  EXPECT_EQ(scene.simulation().player_count(), 1);
  EXPECT_EQ(honest.client.status(), Client::Status::kPlaying);
}

TEST(Sessions, AClientThatSkipsSequenceNumbersDoesNotSwampTheLossFigures) {
  Scene scene;
  RawPlayer& liar = scene.add_raw();
  liar.on_frame = [&] {
    const Acks& acks = liar.channel.acks();
    liar.channel = Channel(Acks::continuing(acks.last_sent() + 9000, acks.newest_received(), {}),
                           liar.channel.stream().position());
    liar.send_packet([](BitWriter& bits) { write_inputs(bits, {}, false, {}, {}); });
  };
  scene.run(1s);
  EXPECT_GT(scene.stats().input_packets_lost, 0);
  EXPECT_LE(scene.stats().input_packets_lost, 70);
}

TEST(Sessions, MessagesThatTheRulesPassOnCannotFillAnothersBacklog) {
  for (const size_t size : {200, 16384}) {
    Scene scene;
    TestPlayer& listener = scene.add({10, 10, 0}, "rtt=100ms,loss=2%");
    RawPlayer& talker = scene.add_raw();
    script().relay_to = listener.client.entity();
    int sent = 0;
    const Time stops = scene.network.now() + 60s;
    talker.on_frame = [&] {
      const auto fill = [&](BitWriter& bits) { bits.write_bytes(std::vector<uint8_t>(size)); };
      sent += scene.network.now() < stops && enqueue(talker.channel.stream(), GameMessage{}, fill) ? 1 : 0;
      talker.send_packet([](BitWriter& bits) { write_inputs(bits, {}, false, {}, {}); });
    };
    scene.run(100s);
    EXPECT_GT(sent * size, 280'000);
    EXPECT_EQ(listener.count(ClientEvent::Type::kMessage), sent);
    EXPECT_EQ(scene.simulation().player_count(), 2);
  }
}

TEST(Sessions, AnHonestClientThatSendsAllThatItMayKeepsItsRateOfFire) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  int sent = 0;
  player.on_tick = [&] {
    while (player.client.send_message(std::vector<uint8_t>(200))) ++sent;
    player.client.command({arena::kFireRifle});
  };
  scene.run(10s);
  const int shots = scene.in_zone(player).shots;
  scene.run(60s);
  EXPECT_NEAR(sent * 201, 70 * 30 * MessageCredit::kBytesPerTick + MessageCredit::kBurstBytes, 1000);
  EXPECT_GE(scene.in_zone(player).shots - shots, 195);
}

TEST(Sessions, TheZonesMetricsAgreeWithTheLinkAndTheWire) {
  const auto lab = experiment({}, 10, {"wander", "idle"}, "rtt=100ms");
  const ZoneStats before = lab->network().host().stats();
  const RunResult result = lab->measure(60s);
  const ZoneStats& after = lab->network().host().stats();
  EXPECT_NEAR(after.rtt.since(before.rtt).mean(), 0.1, 0.001);
  EXPECT_NEAR(1 / after.send_interval.since(before.send_interval).mean(),
              result.per_bot_second(result.measured.up_packets), 0.05);
  EXPECT_NEAR(after.packets_in - before.packets_in, result.measured.up_packets, 10);
}

}  // namespace
}  // namespace reckon::testing
