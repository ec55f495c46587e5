#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

const std::vector<std::string> kMoving = {"wander", "strafe", "straight"};

RunResult measure(SettingValues settings, const std::vector<std::string>& behaviours,
                  std::string_view link = "rtt=100ms") {
  return experiment(std::move(settings), 9, behaviours, link)->measure(60s);
}

double packets_per_s(const RunResult& result) { return result.per_bot_second(result.measured.up_packets); }

TEST(SendPolicy, BoundedKeepsTheZoneWithinToleranceWithNoCorrectionAtAnyTickRate) {
  for (const double hz : {10.0, 30.0, 128.0}) {
    for (const double tolerance : {0.0, 0.15, 0.25}) {
      const RunResult result = measure({{"world.tick_rate_hz", hz}, {"send.position_tolerance_m", tolerance}}, kMoving);
      EXPECT_LE(result.measured.position_error_m.max(), tolerance + 1e-6) << hz;
      EXPECT_EQ(result.measured.corrections, 0) << hz;
      EXPECT_LE(result.measured.input_lead_ms.max(), 50 + 2000 / hz) << hz;
      EXPECT_LT(packets_per_s(result), tolerance > 0 ? 8 : hz);
    }
  }
}

TEST(SendPolicy, BoundedKeepsTheAimWithinToleranceToo) {
  const auto lab = experiment({{"send.position_tolerance_m", 10.0}}, 5, {"wander"}, "rtt=100ms");
  float worst = 0;
  lab->on_row = [&](const TraceRow& row) { worst = std::max(worst, turn_between(row.client.aim, row.zone.aim)); };
  lab->measure(60s);
  EXPECT_GT(worst, 10);
  EXPECT_LE(worst, 15);
}

TEST(SendPolicy, AnIdlePlayerSendsOnePacketASecond) {
  for (const std::string policy : {"bounded", "paper"}) {
    const double rate = packets_per_s(measure({{"send.policy", policy}}, {"idle"}));
    EXPECT_NEAR(rate, policy == "paper" ? 1.875 : 1, 0.03) << policy;
  }
}

TEST(SendPolicy, ALongRoundTripIsNotTakenForAnOverdueAck) {
  EXPECT_NEAR(packets_per_s(measure({}, {"idle"}, "rtt=600ms")), 1, 0.03);
}

TEST(SendPolicy, BoundedHoldsItsToleranceWithAZoneThatDoesNotPresume) {
  const RunResult result = measure({{"send.presume", false}}, kMoving);
  EXPECT_LE(result.measured.position_error_m.max(), 0.15 + 1e-6);
  EXPECT_EQ(result.measured.corrections, 0);
}

TEST(SendPolicy, FixedSendsAtItsRateAndSlowRatesNeedNoCorrection) {
  for (const double rate : {2.0, 10.0, 20.0, 30.0}) {
    const RunResult result = measure({{"send.policy", "fixed"}, {"send.rate_hz", rate}}, kMoving);
    EXPECT_NEAR(packets_per_s(result), rate, 0.03);
    EXPECT_EQ(result.measured.corrections, 0) << rate;
  }
}

TEST(SendPolicy, AZoneThatDoesNotPresumeIsFartherOff) {
  const auto error_m = [](bool presume) {
    return measure({{"send.policy", "fixed"}, {"send.rate_hz", 5.0}, {"send.presume", presume}}, {"straight"})
        .measured.position_error_m.mean();
  };
  EXPECT_GT(error_m(false), 10 * error_m(true));
}

TEST(SendPolicy, PaperSendsWhenItsSigmoidSaysAndAgainFiftyMillisecondsAfterStopping) {
  Scene scene({{"send.policy", "paper"}, {"send.k", 6.0}, {"world.size_m", std::array{600.0, 600.0}}});
  TestPlayer& player = scene.add({10, 10, 0});
  // At 5 m/s, T is 2 / (1 + e^2) = 0.24 s after two ticks and 2 / (1 + e^3) = 0.095 s after three, which is due.
  // The repeat follows two ticks later and starts the interval again: two packets in five ticks.
  player.run({5, 0, 0});
  scene.run(2s);
  player.packets_sent = 0;
  scene.run(10s);
  EXPECT_NEAR(player.packets_sent, 120, 1);

  player.run({});
  scene.run_until([&] { return player.predicted().velocity == Vec3{}; });
  player.packets_sent = 0;
  scene.run(800ms);
  EXPECT_EQ(player.packets_sent, 1);
}

TEST(SendPolicy, AJumpOrACommandLeavesInItsOwnTickUnderEveryPolicy) {
  for (const std::string policy : {"bounded", "paper", "fixed"}) {
    Scene scene({{"send.policy", policy}, {"send.rate_hz", 1.0}, {"send.position_tolerance_m", 5.0}});
    TestPlayer& player = scene.add({10, 10, 0});
    for (int round = 0; round < 6; ++round) {
      scene.run(1130ms);
      const Tick before = player.client.prediction().tick();
      player.packets_sent = 0;
      round % 2 == 0 ? void(player.controls.jump = true) : void(player.client.command({arena::kFireRifle}));
      scene.run_until([&] { return player.client.prediction().tick() > before; });
      EXPECT_EQ(player.packets_sent, 1) << policy << round;
    }
  }
}

TEST(SendPolicy, WhenOnlyThePacketThatReleasesAKeyIsLostThePlayerStillStopsPromptly) {
  for (const std::string policy : {"bounded", "paper", "fixed"}) {
    Scene scene({{"send.policy", policy}});
    TestPlayer& player = scene.add({5, 10, 0});
    player.run({8, 0, 0});
    scene.run(2300ms);
    player.run({});
    player.lose_up = 1;
    EXPECT_LE(scene.run_until([&] { return scene.in_zone(player).velocity == Vec3{}; }), 400ms) << policy;
    scene.run(2s);
    EXPECT_EQ(scene.in_zone(player).position, player.predicted().position) << policy;
    EXPECT_EQ(player.client.corrections().count, 0) << policy;
  }
}

TEST(SendPolicy, UnderLossBoundedRepeatsAndStaysCloseWithRareCorrections) {
  const RunResult clean = measure({}, kMoving);
  const RunResult lossy = measure({}, kMoving, "rtt=100ms,loss=5%");
  EXPECT_GT(packets_per_s(lossy), 1.3 * packets_per_s(clean));
  EXPECT_LE(lossy.measured.position_error_m.quantile(0.99), 0.4);
  EXPECT_LT(lossy.corrections_per_min(), 1);
}

}  // namespace
}  // namespace reckon::testing
