// What rules log and measure, and writes of theirs that are refused.
#include <gmock/gmock.h>

#include "arena/rules.h"
#include "support/scene.h"

namespace reckon::testing {
namespace {

TEST(RuleLogs, KeepTheirLevelAndAreLimitedInLengthAndRate) {
  Scene scene;
  std::vector<std::pair<LogLevel, std::string>> lines;
  scene.network.host().faults().callbacks.log_rules = [&](LogLevel level, ZoneId, Tick, std::string_view text) {
    lines.emplace_back(level, text);
  };
  scene.in_zone([](ZoneAccess& zone) {
    zone.log(LogLevel::kWarning, std::string(5000, 'x'));
    for (int line = 0; line < 999; ++line) zone.log(LogLevel::kInfo, "again");
  });
  ASSERT_EQ(lines.size(), 100);
  EXPECT_EQ(lines[0], std::pair(LogLevel::kWarning, std::string(1024, 'x')));
  EXPECT_EQ(scene.stats().game_logs_dropped, 900);
  scene.run(1s);
  scene.in_zone([](ZoneAccess& zone) { zone.log(LogLevel::kError, "later"); });
  EXPECT_EQ(lines.back().second, "later");
}

TEST(RuleMetrics, AddUpOverZonesAndAGaugeGoesWithItsZone) {
  Scene scene;
  const ZoneId other = scene.network.open_zone(world_zone(1, 0), nullptr);
  int ticks = 0;
  script().on_tick = [&](ZoneAccess& zone) {
    ++ticks;
    zone.count("loot", 2);
    zone.set_gauge("chests", 5);
    zone.observe("damage", 20);
  };
  scene.run(1s);
  const GameMetrics& metrics = scene.stats().game;
  EXPECT_EQ(metrics.counters().at("loot"), 2 * ticks);
  EXPECT_EQ(metrics.histograms().at("damage").sum(), 20 * ticks);
  EXPECT_EQ(metrics.gauges().at("chests"), 10);
  scene.network.host().close_zone(other, "");
  EXPECT_EQ(metrics.gauges().at("chests"), 5);
}

TEST(RuleMetrics, ThatAreUnsoundOrTooManyAreDroppedAndCounted) {
  Scene scene;
  scene.in_zone([](ZoneAccess& zone) {
    for (const std::string& name : {std::string(), std::string("a\"b\n"), std::string(65, 'a')}) zone.count(name, 1);
    zone.count("down", -1);
    zone.set_gauge("nan", NAN);
    zone.observe("infinite", INFINITY);
    for (int number = 0; number < 70; ++number) zone.count("name_" + std::to_string(number), 1);
  });
  EXPECT_EQ(scene.stats().game.counters().size(), 64);
  EXPECT_EQ(scene.stats().game_metrics_dropped, 12);
}

TEST(ValuesThatAreNotFinite, AreRefusedCountedAndLoggedOnce) {
  for (const float wild : {NAN, INFINITY}) {
    Scene scene;
    std::vector<std::string> lines;
    scene.network.host().faults().callbacks.log = [&](const Incident& incident) { lines.push_back(incident.detail); };
    TestPlayer& bystander = scene.add({10, 10, 0});
    TestPlayer& victim = scene.add({12, 10, 0});
    const EntityId id = victim.client.entity();
    scene.in_zone([&](ZoneAccess& zone) {
      for (int again = 0; again < 3; ++again)
        zone.edit<arena::Player>(id, [&](arena::Player& player) { player.velocity.x = wild; });
      zone.teleport(id, {1, wild, 0});
      EXPECT_EQ(zone.spawn(kPet, State::of(Pet{{wild, 0, 0}}), id), EntityId::kNone);
    });
    scene.run(1s);
    EXPECT_EQ(scene.in_zone(victim).position, (Vec3{12, 10, 0}));
    EXPECT_TRUE(bystander.sees(id));
    EXPECT_EQ(scene.stats().writes_refused, 5);
    EXPECT_THAT(lines, ::testing::ElementsAre(::testing::StartsWith("set would have made player.velocity.x"),
                                              ::testing::StartsWith("teleport"), ::testing::StartsWith("spawn")));
  }
}

/// It divides by the length of the move, which is zero for a player who stands still.
class CarelessArena : public arena::Arena {
 public:
  using Arena::Arena;
  [[nodiscard]] arena::Player step(arena::Player player, const arena::Controls& input, Tick tick,
                                   const World& world) const override {
    player = Arena::step(player, input, tick, world);
    player.position.x += 0 / length({input.move_x, input.move_y, 0});
    return player;
  }
};

TEST(ValuesThatAreNotFinite, FromStepDoNotStickOnEitherSide) {
  const ServerGame game{define_game<CarelessArena>("arena", 1), make_rules<arena::ArenaRules, arena::Arena>};
  Scene scene({}, game);
  TestPlayer& player = scene.connect(game.definition, PlayerId{1});
  scene.run(2s);
  EXPECT_GT(scene.stats().writes_refused, 0);
  const Vec3 start = scene.in_zone(player).position;
  player.run({start.x < 30 ? 5.0F : -5.0F, 0, 0});
  scene.run(2s);
  EXPECT_NEAR(distance(scene.in_zone(player).position, start), 9, 1);
  EXPECT_NEAR(distance(player.client.prediction().position(), start), 10, 1);
}

}  // namespace
}  // namespace reckon::testing
