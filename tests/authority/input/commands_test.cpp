#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

using Event = ClientEvent::Type;

std::string rtt(int milliseconds) { return "rtt=" + std::to_string(milliseconds) + "ms"; }

void hold_fire(TestPlayer& player) {
  player.on_tick = [&player] { player.client.command({arena::kFireRifle}); };
}

/// Sends `copies` rifle commands a tick, each for the tick that it will arrive in.
void flood(Scene& scene, RawPlayer& cheat, int copies) {
  cheat.on_frame = [&scene, &cheat, copies] {
    const Tick tick = scene.simulation().tick() + 2;
    for (int copy = 0; copy < copies; ++copy) {
      (void)enqueue(cheat.channel.stream(),
                    CommandRequest{.id = arena::kFireRifle, .tick_low = static_cast<uint16_t>(tick.count)});
    }
    const Layout& layout = scene.network.model().input();
    cheat.send_packet([&](BitWriter& bits) {
      write_inputs(bits, layout, false, tick, std::vector(8, to_codes(layout, neutral_input(layout))));
    });
  };
}

TEST(Commands, AHeldButtonActsAtTheSameRateAtAnyRtt) {
  for (const int milliseconds : {0, 50, 100, 200, 300}) {
    Scene scene;
    TestPlayer& player = scene.add({10, 10, 0}, rtt(milliseconds));
    hold_fire(player);
    scene.run(1s);
    const int before = scene.in_zone(player).shots;
    scene.run(60s);
    print_figure("shots a minute at " + rtt(milliseconds), scene.in_zone(player).shots - before);
    EXPECT_EQ(scene.in_zone(player).shots - before, 200) << milliseconds;
    EXPECT_EQ(player.count(Event::kCommandTakenBack), 0);
  }
}

TEST(Commands, AHeldButtonKeepsNearlyItsRateOnABadLink) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0}, "rtt=150ms,jitter=30ms,loss=5%");
  hold_fire(player);
  scene.run(60s);
  EXPECT_GE(scene.in_zone(player).shots, 194);
}

TEST(Commands, AskingOnEveryTickGetsNoMoreShots) {
  Scene scene;
  RawPlayer& cheat = scene.add_raw();
  flood(scene, cheat, 1);
  scene.run(15s);
  print_figure("shots a minute for a client that asks on every tick", 4 * scene.state_of(cheat.welcome->entity).shots);
  EXPECT_EQ(scene.state_of(cheat.welcome->entity).shots, 50);
}

TEST(Cheats, TwentyTimesThePacketsGiveTheSameDistanceAndShots) {
  std::vector<std::pair<float, int>> outcomes;
  for (const int copies : {1, 20}) {
    Scene scene({{"world.size_m", std::array{500.0, 60.0}}});
    RawPlayer& player = scene.add_raw();
    scene.in_zone([&](ZoneAccess& zone) { zone.teleport(player.welcome->entity, {5, 30, 0}); });
    const Layout& layout = scene.network.model().input();
    const std::vector sprint(8, to_codes(layout, Input::of(arena::Controls{.move_x = 1})));
    player.on_frame = [&] {
      const Tick tick = scene.simulation().tick() + 3;
      (void)enqueue(player.channel.stream(),
                    CommandRequest{.id = arena::kFireRifle, .tick_low = static_cast<uint16_t>(tick.count)});
      for (int copy = 0; copy < copies; ++copy)
        player.send_packet([&](BitWriter& bits) { write_inputs(bits, layout, false, tick + copy, sprint); });
    };
    scene.run(10s);
    const arena::Player state = scene.state_of(player.welcome->entity);
    outcomes.emplace_back(state.position.x, state.shots);
  }
  EXPECT_GT(outcomes[0].first, 200);
  EXPECT_EQ(outcomes[1], outcomes[0]);
}

TEST(Commands, AClientThatKeepsFloodingIsRemovedAndDisturbsNobody) {
  Scene scene;
  TestPlayer& honest = scene.add({10, 10, 0});
  honest.run({2, 1, 0});
  RawPlayer& cheat = scene.add_raw();
  int shots = 0;
  script().on_command = [&](ZoneAccess&, const CommandContext&) { ++shots; };
  flood(scene, cheat, 20);
  scene.run(3s);
  EXPECT_EQ(cheat.farewell, "The client sent too much.");
  EXPECT_TRUE(cheat.connection.ended());
  EXPECT_LE(shots, 2);
  EXPECT_EQ(scene.stats().departures.of(Departure::kFlooding), 1);
  EXPECT_EQ(scene.simulation().player_count(), 1);
  EXPECT_EQ(honest.client.corrections().count, 0);
}

TEST(Commands, AnHonestClientIsNotRemovedForWhatAnOutageHeldBack) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0}, "rtt=100ms,blackout=9s@3s");
  scene.in_zone([&](ZoneAccess& zone) { zone.set_cooldown(player.client.entity(), arena::kRifleGroup, 70ms); });
  hold_fire(player);
  scene.run(15s);
  EXPECT_EQ(player.client.status(), Client::Status::kPlaying);
  EXPECT_GT(player.count(Event::kCommandTakenBack), 50);
}

TEST(Commands, APickUpShortensTheCooldownOnBothSides) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  scene.in_zone([](ZoneAccess& zone) { zone.spawn(arena::kPickup, State::of(arena::Pickup{{10, 10, 0}}), {}); });
  scene.run(500ms);
  hold_fire(player);
  scene.run(5s);
  EXPECT_NEAR(scene.in_zone(player).shots, 30, 1);
  EXPECT_EQ(player.count(Event::kCommandTakenBack), 0);
  scene.run(3s);
  EXPECT_FALSE(player.predicted().rapid_fire);
  const int before = scene.in_zone(player).shots;
  scene.run(3s);
  EXPECT_EQ(scene.in_zone(player).shots - before, 10);
}

TEST(Commands, ADashShowsAtOnceAndNeedsNoCorrection) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0}, "rtt=200ms");
  ASSERT_TRUE(player.client.command({arena::kDash}));
  EXPECT_FALSE(player.client.command({arena::kDash})) << "it is cooling down";
  scene.run(90ms);
  EXPECT_GT(player.predicted().position.x, 10.5);
  EXPECT_EQ(scene.in_zone(player).position.x, 10);
  scene.run(2s);
  EXPECT_EQ(player.predicted().position, scene.in_zone(player).position);
  EXPECT_EQ(player.client.corrections().count, 0);
  EXPECT_EQ(player.count(Event::kCommandConfirmed), 1);
}

TEST(Commands, ALateDashRunsWhenItArrivesAndTheClientFollows) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  player.lose_up = 2;
  player.client.command({arena::kDash});
  scene.run(3s);
  EXPECT_GT(scene.in_zone(player).position.x, 14);
  EXPECT_EQ(player.predicted().position, scene.in_zone(player).position);
}

TEST(Commands, WhatTheZoneRefusesIsTakenBack) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0}, "rtt=200ms");
  scene.in_zone([&](ZoneAccess& zone) {
    zone.edit<arena::Player>(player.client.entity(), [](arena::Player& self) { self.health = 0, self.respawn_s = 9; });
  });
  ASSERT_TRUE(player.client.command({arena::kDash})) << "it does not know yet";
  ASSERT_TRUE(player.client.command({arena::kFireRocket}));
  scene.run(80ms);
  EXPECT_EQ(player.client.draw_others(player.now()).size(), 1);
  scene.run(1s);
  EXPECT_EQ(player.count(Event::kCommandTakenBack), 2);
  EXPECT_EQ(player.drawn(), (Vec3{10, 10, 0}));
  EXPECT_TRUE(player.client.draw_others(player.now()).empty());
}

TEST(Commands, ARocketLeavesTheBarrelAtOnceAndMergesWithTheZonesWithoutAJump) {
  Scene scene({{"world.size_m", std::array{100.0, 100.0}}});
  TestPlayer& player = scene.add({10, 10, 0}, "rtt=200ms");
  std::vector<float> path;
  EntityId id{};
  player.on_frame = [&] {
    const auto drawn = player.client.draw_others(player.now());
    ASSERT_LE(drawn.size(), 1) << "never the predicted one and the real one together";
    ASSERT_TRUE(!drawn.empty() || path.empty()) << "no frame without it";
    if (drawn.empty()) return;
    path.push_back(drawn[0].position.x);
    id = drawn[0].id;
  };
  player.client.command({arena::kFireRocket});
  scene.run(1500ms);
  ASSERT_GE(path.size(), 87);
  EXPECT_NEAR(path.front(), 10, 0.6);
  for (size_t frame = 3; frame < path.size(); ++frame) {
    EXPECT_GT(path[frame] - path[frame - 1], 0.2F) << frame;
    EXPECT_LT(path[frame] - path[frame - 1], 0.6F) << frame;
  }
  EXPECT_EQ(scene.simulation().entities().find(id)->entity.owner, player.client.entity());
}

/// The share of shots, aimed at the drawn target as it strafes 15 m away, that the zone counts as hits.
double hit_rate(const std::string& link_text, double max_rewind_ms) {
  Scene scene({{"game.rifle_damage", 0.0}, {"session.max_rewind_ms", max_rewind_ms}});
  TestPlayer& shooter = scene.add({10, 30, 0}, link_text);
  TestPlayer& target = scene.add({25, 30, 0}, link_text);
  Random random(7);
  int ticks_left = 0;
  target.on_tick = [&] {
    if (--ticks_left > 0) return;
    ticks_left = 8 + static_cast<int>(random.below(16));
    target.run({0, target.predicted().position.y > 30 ? -8.0F : 8.0F, 0});
  };
  shooter.on_tick = [&] {
    const Vec3 drawn = shooter.sees(target.client.entity())->position;
    shooter.controls.aim = aim_along(drawn + arena::kChest - shooter.predicted().position - arena::kEye);
    shooter.client.command({arena::kFireRifle});
  };
  scene.run(120s);
  return static_cast<double>(scene.in_zone(shooter).hits) / scene.in_zone(shooter).shots;
}

TEST(Hits, ShotsAtTheDrawnTargetRegister) {
  for (const int milliseconds : {20, 50, 100, 150, 200}) {
    const double with_rewind = hit_rate(rtt(milliseconds), 400);
    const double without = hit_rate(rtt(milliseconds), 0);
    print_figure("hits at " + rtt(milliseconds), with_rewind);
    print_figure("hits without rewind at " + rtt(milliseconds), without);
    EXPECT_GE(with_rewind, 0.99) << milliseconds;
    EXPECT_LT(without, 0.6) << milliseconds;
  }
}

TEST(Hits, AClaimedRewindIsHeldToWhatTheZoneMeasuredAndToTheCap) {
  for (const auto& [link_text, most_s] : {std::pair{"rtt=20ms", 0.3}, std::pair{"rtt=400ms", 0.4}}) {
    Scene scene;
    RawPlayer& cheat = scene.add_raw({kProtocolVersion, "arena", 1}, link_text);
    scene.run(2s);
    float rewind_s = 0;
    script().on_command = [&](ZoneAccess&, const CommandContext& shot) { rewind_s = shot.rewind_seconds; };
    const auto tick = static_cast<uint16_t>(scene.simulation().tick().count);
    ASSERT_TRUE(enqueue(cheat.channel.stream(),
                        CommandRequest{.id = arena::kFireRifle, .tick_low = tick, .view_delay = 60000}));
    scene.run(1s);
    EXPECT_GT(rewind_s, 0.2);
    EXPECT_LE(rewind_s, most_s + 1e-6) << link_text;
  }
}

TEST(Hits, AShotAtWhereSomeoneStoodBeforeTheyTeleportedMisses) {
  Scene scene;
  TestPlayer& shooter = scene.add({10, 10, 0}, "rtt=200ms");
  TestPlayer& target = scene.add({20, 10, 0});
  scene.in_zone([&](ZoneAccess& zone) { zone.teleport(target.client.entity(), {20, 14, 0}); });
  shooter.client.command({arena::kFireRifle});
  scene.run(1s);
  EXPECT_EQ(scene.in_zone(shooter).shots, 1);
  EXPECT_EQ(scene.in_zone(shooter).hits, 0);
}

}  // namespace
}  // namespace reckon::testing
