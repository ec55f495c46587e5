// How sessions end: with a code, after their last messages, and not because of a stall.
#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

/// Release 1.0.0's Farewell and Turnaway.
struct ReasonAlone {
  std::string reason;
  static void code(auto& io, auto& self) { io.text(self.reason, 512); }
};

template <class Read>
Read read_as(const auto& written) {
  std::array<uint8_t, 600> buffer{};
  BitWriter writer(buffer);
  EXPECT_TRUE(encode(writer, written));
  BitReader reader(writer.written());
  Read read;
  EXPECT_TRUE(decode(reader, read));
  return read;
}

TEST(EndCodes, APeerThatHasNoneOrLaterOnesIsUnderstood) {
  EXPECT_EQ(read_as<Farewell>(ReasonAlone{"bye"}).ending().code, EndCode::kOther);
  EXPECT_EQ(read_as<Turnaway>(ReasonAlone{""}).ending().code, EndCode::kOther);
  EXPECT_EQ(read_as<ReasonAlone>(Farewell{"bye", EndCode::kKicked}).reason, "bye");
  EXPECT_EQ(read_as<Farewell>(Farewell{"bye", EndCode{200}}).ending().code, EndCode::kOther);
  EXPECT_EQ(read_as<Farewell>(Farewell{"bye", EndCode::kNone}).ending().code, EndCode::kOther);
}

TEST(EndCodes, TheServerGivesOneWithEachRefusalAndDismissal) {
  Scene scene({{"world.zone_capacity", 1.0}});
  GameDefinition other = test_game().definition;
  other.version = 2;
  TestPlayer& stranger = scene.connect(other, PlayerId{9});
  TestPlayer& first = scene.add({10, 10, 0});
  EXPECT_EQ(first.client.end_code(), EndCode::kNone);
  EXPECT_EQ(scene.add({}).client.end_code(), EndCode::kFull);
  TestPlayer& second = scene.connect(test_game().definition, PlayerId{1});
  scene.run(2s);
  scene.network.host().close_zone(scene.zone, "Closing time.");
  scene.run(1s);
  EXPECT_EQ(stranger.client.end_code(), EndCode::kIncompatible);
  EXPECT_EQ(first.client.end_code(), EndCode::kReplaced);
  EXPECT_EQ(second.client.end_code(), EndCode::kZoneClosed);
}

TEST(EndCodes, TheClientGivesOneToEachEndThatItFindsItself) {
  Scene scene;
  TestPlayer& leaver = scene.add({10, 10, 0});
  TestPlayer& cut_off = scene.add({10, 10, 0});
  TestPlayer& unheard = scene.connect(test_game().definition, PlayerId{9}, "loss=100%");
  TestPlayer forger(scene.network, test_game().definition, bytes_of("no token"), "", 1);
  leaver.client.disconnect();
  cut_off.link_config.loss = 1;
  scene.run(11s);
  EXPECT_EQ(leaver.client.end_code(), EndCode::kLeft);
  EXPECT_EQ(cut_off.client.end_code(), EndCode::kTimedOut);
  EXPECT_EQ(unheard.client.end_code(), EndCode::kNoAnswer);
  EXPECT_EQ(forger.client.end_code(), EndCode::kBadToken);
}

TEST(EndCodes, RulesEndASessionWithTheirOwnReasonCutBetweenCharacters) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  std::string reason;
  for (int i = 0; i < 200; ++i) reason += "€";
  scene.in_zone([&](ZoneAccess& zone) { zone.end_session(player.client.entity(), reason); });
  scene.run(500ms);
  EXPECT_EQ(player.client.end_code(), EndCode::kEndedByRules);
  EXPECT_EQ(player.client.end_reason(), reason.substr(0, 510));
  EXPECT_EQ(scene.simulation().player_count(), 0);
  EXPECT_EQ(scene.stats().departures.of(Departure::kEndedByRules), 1);
}

TEST(EndCodes, AClientThatMissedItsFarewellIsToldWhenItAsks) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  player.link_config.loss = 1;
  scene.in_zone([&](ZoneAccess& zone) { zone.end_session(player.client.entity(), "Out."); });
  scene.run(5s);
  player.link_config.loss = 0;
  scene.run(3s);
  EXPECT_EQ(player.client.end_code(), EndCode::kEndedByRules);
  EXPECT_EQ(player.client.end_reason(), "Out.");
}

TEST(EndCodes, ABotThatTheRulesSendAwayIsNoDisconnect) {
  const auto lab = experiment({}, 3, {"wander"}, "rtt=100ms");
  script().pending.emplace_back([&](ZoneAccess& zone) {
    const Zone& played = lab->network().host().zones().begin()->second->zone();
    zone.end_session(played.simulation().entities()[played.sessions().front()->player].entity.id, "Out.");
  });
  const RunResult result = lab->measure(3s);
  EXPECT_EQ(result.finished, 1);
  EXPECT_TRUE(result.passed());
  EXPECT_LT(result.measured.longest_gap, 100ms);
}

TEST(LastWords, AClientsArriveThoughItDisconnectsAtOnce) {
  Scene scene;
  int heard = 0;
  script().on_message = [&](ZoneAccess&, std::span<const uint8_t>) { ++heard; };
  for (int round = 1; round <= 10; ++round) {
    TestPlayer& player = scene.add({10, 10, 0}, "rtt=100ms,loss=20%");
    ASSERT_TRUE(player.client.send_message(std::vector<uint8_t>(round % 2 == 0 ? 16000 : 5)));
    ASSERT_TRUE(player.client.send_message(bytes_of("bye")));
    player.client.disconnect();
    EXPECT_EQ(player.client.end_code(), EndCode::kLeft);
    EXPECT_LT(scene.run_until([&] { return !player.client.leaving(); }), 4s);
    scene.run(300ms);
    EXPECT_EQ(heard, 2 * round);
    EXPECT_EQ(scene.stats().departures.of(Departure::kLeft), round);
  }
}

TEST(LastWords, AClientThatRunsNoMoreFramesStillLeaves) {
  for (const int lost : {0, 1}) {
    Scene scene;
    int heard = 0;
    script().on_message = [&](ZoneAccess&, std::span<const uint8_t>) { ++heard; };
    TestPlayer& player = scene.add({10, 10, 0});
    ASSERT_TRUE(player.client.send_message(std::vector<uint8_t>(5000)));
    player.lose_up = lost;
    player.client.disconnect();
    player.paused = true;
    scene.run(lost == 0 ? 200ms : Goodbye::kLongestWait + 200ms);
    EXPECT_EQ(heard, 1 - lost);
    EXPECT_EQ(scene.stats().departures.of(Departure::kLeft), 1);
  }
}

TEST(LastWords, TheRulesArriveBeforeEachKindOfEnd) {
  for (const EndCode end : {EndCode::kEndedByRules, EndCode::kKicked, EndCode::kZoneClosed}) {
    Scene scene;
    TestPlayer& player = scene.add({10, 10, 0}, "rtt=100ms,loss=2%");
    scene.in_zone([&](ZoneAccess& zone) {
      for (int i = 0; i < 30; ++i) zone.send(player.client.entity(), std::vector<uint8_t>(16000));
      if (end == EndCode::kEndedByRules) zone.end_session(player.client.entity(), "Out.");
    });
    google::protobuf::RepeatedPtrField<v1::Revocation> kicks;
    kicks.Add()->set_before_unix_ms(unix_ms(scene.network.now()));
    if (end == EndCode::kKicked) scene.network.host().port().revoke(kicks, scene.network.now());
    if (end == EndCode::kZoneClosed) scene.network.host().close_zone(scene.zone, "Closing time.");
    scene.run_until([&] { return player.client.end_code() != EndCode::kNone; }, 20s);
    EXPECT_EQ(player.client.end_code(), end);
    EXPECT_EQ(player.count(ClientEvent::Type::kMessage), 30) << static_cast<int>(end);
    scene.run(1s);
    EXPECT_EQ(scene.network.host().port().connection_count(), 0);
  }
}

TEST(LastWords, MoreThanTheGameHasRoomForInAFrameAreKeptForIt) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  scene.in_zone([&](ZoneAccess& zone) {
    for (int i = 0; i < 5000; ++i) zone.send(player.client.entity(), bytes_of("x"));
    zone.end_session(player.client.entity(), "Out.");
  });
  scene.run(2s);
  EXPECT_EQ(player.count(ClientEvent::Type::kMessage), 5000);
  EXPECT_EQ(player.client.end_reason(), "Out.");
}

class Stall : public ::testing::TestWithParam<bool> {
 protected:
  /// Its socket either holds what came meanwhile, or has lost it.
  void stall(Scene& scene, TestPlayer& player, Duration duration) {
    player.paused = true;
    player.lose_down = GetParam() ? 0 : INT32_MAX;
    scene.run(duration);
    player.paused = false;
    player.lose_down = 0;
    scene.run(3s);
  }
};

TEST_P(Stall, WithinTheGraceTheSameCharacterPlaysOnAndMissesNothing) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  const EntityId entity = player.client.entity();
  int sent = 0;
  script().on_tick = [&](ZoneAccess& zone) {
    if (sent < 400) sent += zone.send(entity, bytes_of("news")) ? 1 : 0;
    zone.set_shared(State::of(Gate{sent < 400 && sent % 2 == 0}));
  };
  stall(scene, player, 15s);
  ASSERT_EQ(player.client.status(), Client::Status::kPlaying) << player.client.end_reason();
  EXPECT_EQ(player.client.entity(), entity);
  EXPECT_EQ(player.count(ClientEvent::Type::kRecovered), 0);
  EXPECT_EQ(player.count(ClientEvent::Type::kMessage), 400);
  player.run({5, 0, 0});
  scene.run(1s);
  EXPECT_GT(scene.in_zone(player).position.x, 14);
}

TEST_P(Stall, PastTheGraceTheSessionHasExpired) {
  for (const Duration duration : {Duration(31s), Duration(11min)}) {
    Scene scene;
    TestPlayer& player = scene.add({10, 10, 0});
    stall(scene, player, duration);
    // With no resume token left, it has to wait for its time-out.
    if (duration > kResumeTokenLifetime) scene.run(8s);
    EXPECT_EQ(player.client.end_code(), EndCode::kExpired) << duration / 1s;
    EXPECT_EQ(scene.simulation().player_count(), 0);
  }
}

TEST_P(Stall, AChosenTimeOutHasNoGraceUnlessThatIsChosenToo) {
  Scene scene({{"session.timeout_ms", 2000.0}});
  TestPlayer& player = scene.add({10, 10, 0});
  stall(scene, player, 2500ms);
  EXPECT_EQ(player.client.end_code(), EndCode::kExpired);
}

INSTANTIATE_TEST_SUITE_P(SocketHolds, Stall, ::testing::Bool());

}  // namespace
}  // namespace reckon::testing
