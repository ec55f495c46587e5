#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

using arena::Controls;
using Plan = std::function<Controls(int64_t tick)>;

/// One player in a simulation, fed by hand. Ticks here count from its joining.
class TimelineRig {
 public:
  explicit TimelineRig(SettingValues settings = {}) : model_(make_model(with_room(std::move(settings)))) {
    script().pending.emplace_back([&](ZoneAccess& zone) { zone.teleport(player_.entity.id, kHome); });
    simulation_.run_tick(kStart);
  }

  void send(int64_t first, int64_t last, const Plan& plan) {
    InputBatch batch{.first = kStart + first};
    for (int64_t tick = first; tick <= last; ++tick)
      batch.inputs.push_back(to_codes(model_->input(), Input::of(plan(tick))));
    refused += simulation_.receive_inputs(player_.index, batch).refused ? 1 : 0;
  }
  void send_unconfirmed(int64_t last, const Plan& plan) { send(timeline().confirmed() - kStart + 1, last, plan); }
  void shoot(int64_t tick) {
    simulation_.receive_command(player_.index,
                                {.id = arena::kFireRifle, .tick_low = static_cast<uint16_t>(kStart.count + tick)}, 1s);
  }
  void edit(const std::function<void(arena::Player&)>& change) {
    script().pending.emplace_back(
        [this, change](ZoneAccess& zone) { zone.edit<arena::Player>(player_.entity.id, change); });
  }
  void tick() {
    simulation_.run_tick(simulation_.tick() + 1);
    longest_stride_m = std::max(longest_stride_m, distance(std::exchange(shown_, state().position), state().position));
  }

  [[nodiscard]] int64_t now() const { return simulation_.tick() - kStart; }
  [[nodiscard]] arena::Player state() const { return player_.entity.state.as<arena::Player>(); }
  [[nodiscard]] float travelled_m() const { return distance(state().position, kHome); }
  [[nodiscard]] const Timeline& timeline() const { return player_.avatar->timeline; }

  int refused = 0;
  /// Between two ticks, as others are shown it.
  float longest_stride_m = 0;

 private:
  // Just before the wire's 16 bits of tick wrap.
  static constexpr Tick kStart{65536 * 1000 - 20};
  static constexpr Vec3 kHome{1000, 1000, 0};
  static SettingValues with_room(SettingValues settings) {
    settings["world.size_m"] = std::array{2000.0, 2000.0};
    return settings;
  }

  std::shared_ptr<const Model> model_;
  Outbox outbox_;
  Simulation simulation_{model_, test_game().create_rules(model_->game()), {0, 1, kStart - 1}, outbox_};
  const EntityRecord& player_ = *simulation_.join({PlayerId{1}, "player"});
  Vec3 shown_ = kHome;
};

const Plan kSprint = [](int64_t) { return Controls{.move_x = 1}; };
const Plan kStand = [](int64_t) { return Controls{}; };
constexpr float kSprintStrideM = 25.0F / 30;

TimelineRig& play_promptly(TimelineRig& rig, int64_t ticks, const Plan& plan) {
  for (const int64_t end = rig.now() + ticks; rig.now() < end; rig.tick()) rig.send_unconfirmed(rig.now() + 1, plan);
  return rig;
}

float honest_sprint_m(int64_t ticks) {
  TimelineRig honest;
  return play_promptly(honest, ticks, kSprint).travelled_m();
}

TEST(Timeline, HoweverLateInputsComeThePlayerEndsInTheVerySameStateWithTheSamePushes) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Plan plan = [&](int64_t tick) {
      Random random(seed * 1000 + tick / 3);
      return Controls{random.between(-1, 1), random.between(-1, 1), {random.between(-180, 180), 0}, tick % 41 == 0};
    };
    const auto play = [&](double send_chance) {
      TimelineRig rig({{"session.max_rewrite_ms", 5000.0}, {"session.rewrite_budget_m", 1000.0}});
      Random random(seed);
      while (rig.now() < 200) {
        if (rig.now() % 17 == 0) rig.edit([](arena::Player& player) { player.slide_s = 0.1F; });
        if (random.chance(send_chance) || rig.now() % 40 == 0) {
          rig.send_unconfirmed(rig.now() + 2 - static_cast<int64_t>(random.below(send_chance < 1 ? 6 : 1)), plan);
        }
        rig.tick();
      }
      rig.send_unconfirmed(200, plan);
      EXPECT_EQ(rig.refused, 0);
      return rig.state();
    };
    const arena::Player prompt = play(1);
    const arena::Player late = play(0.15);
    ASSERT_EQ(late.position, prompt.position) << "seed " << seed;
    ASSERT_EQ(late.velocity, prompt.velocity) << "seed " << seed;
  }
}

TEST(Timeline, AKnockBackIsAppliedAgainToTheRewrittenPath) {
  const auto play = [](bool late) {
    TimelineRig rig;
    const Plan creep = [](int64_t) { return Controls{.move_x = 0.02F}; };
    while (rig.now() < 6) {
      if (!late) rig.send_unconfirmed(rig.now() + 1, creep);
      if (rig.now() == 2) rig.edit([](arena::Player& player) { player.velocity.y += 8; });
      rig.tick();
    }
    rig.send_unconfirmed(6, creep);
    return rig.state().position;
  };
  EXPECT_GT(play(false).y, 1000.1);
  EXPECT_EQ(play(true), play(false));
}

TEST(Timeline, PresumesTheLastInputWithoutItsActionsThenFreezesUntilTheNextPacket) {
  TimelineRig rig;
  rig.send(1, 1, [](int64_t) { return Controls{.move_x = 1, .jump = true}; });
  while (rig.now() < 46) rig.tick();
  EXPECT_FALSE(rig.timeline().frozen());
  EXPECT_EQ(rig.state().position.z, 0) << "it jumped once";
  EXPECT_FLOAT_EQ(rig.travelled_m(), honest_sprint_m(46));

  const Vec3 held = rig.state().position;
  while (rig.now() < 200) rig.tick();
  EXPECT_TRUE(rig.timeline().frozen());
  EXPECT_EQ(rig.state().position, held);
  play_promptly(rig, 5, kSprint);
  EXPECT_FALSE(rig.timeline().frozen());
  EXPECT_GT(rig.state().position.x, held.x);
}

TEST(Cheats, TwentyTimesTheInputsGoNoFarther) {
  TimelineRig rig;
  for (int64_t numbered = 0; rig.now() < 90; rig.tick()) {
    for (int copy = 0; copy < 20; ++copy) {
      rig.send_unconfirmed(rig.now() + 1, kSprint);
      ++numbered;
      rig.send(numbered, numbered, kSprint);
    }
  }
  EXPECT_EQ(rig.travelled_m(), honest_sprint_m(90));
  EXPECT_LE(rig.longest_stride_m, kSprintStrideM + 0.001F);
}

TEST(Cheats, InputsNumberedInTheFutureGoNoFarther) {
  for (const int64_t ahead : {3, 14, 100, 30000}) {
    TimelineRig rig;
    for (; rig.now() < 90; rig.tick()) rig.send(rig.now() + ahead, rig.now() + ahead + 50, kSprint);
    EXPECT_LE(rig.travelled_m(), honest_sprint_m(90)) << ahead;
    EXPECT_LE(rig.longest_stride_m, kSprintStrideM + 0.001F) << ahead;
  }
}

TEST(Cheats, HoldingInputsBackGoesNoFartherAndCannotTeleport) {
  for (const int64_t held_ticks : {4, 7, 12, 30, 44, 80}) {
    TimelineRig rig;
    for (int round = 0; round < 6; ++round) {
      play_promptly(rig, 20, kStand);
      for (int64_t i = 0; i < held_ticks; ++i) rig.tick();
      rig.send_unconfirmed(rig.now(), kSprint);
    }
    EXPECT_LE(rig.travelled_m(), honest_sprint_m(6 * (held_ticks + 8))) << held_ticks;
    // All that can be rewritten is 250 ms of speeding up from a standstill.
    EXPECT_LE(rig.longest_stride_m, held_ticks <= 7 ? 4 : kSprintStrideM + 0.001F) << held_ticks;
  }
}

TEST(Cheats, OneOldInputCannotDragThePresumedPathAfterIt) {
  TimelineRig rig;
  while (rig.now() < 40) rig.tick();
  rig.send(1, 1, kSprint);
  EXPECT_EQ(rig.refused, 1);
  EXPECT_EQ(rig.travelled_m(), 0);
}

TEST(Cheats, LateOutAndBackInputsKeepTheBroadcastPositionCloseToWhereItShootsFrom) {
  for (const int64_t period : {4, 6, 7, 12}) {
    TimelineRig rig({{"game.rifle_damage", 0.0}});
    Distribution from_shown;
    Vec3 shown = rig.state().position;
    script().on_command = [&](ZoneAccess&, const CommandContext& shot) {
      from_shown.add(distance(shot.origin, shown));
    };
    for (int round = 0; round < 300; ++round) {
      // It is shown standing. Afterwards it claims to have run out, shoots from there, and next claims to have run
      // back.
      const float way = round % 2 == 0 ? 1 : -1;
      const int64_t last = rig.now() + period;
      while (rig.now() < last) rig.tick();
      shown = rig.state().position;
      rig.send_unconfirmed(last, [&](int64_t tick) { return Controls{.move_x = tick > last - period / 3 ? 0 : way}; });
      rig.shoot(last - 1);
    }
    print_figure("out-and-back every " + std::to_string(period) + " ticks, mean m from the broadcast position",
                 from_shown.mean());
    EXPECT_GT(from_shown.count(), 100);
    EXPECT_LE(from_shown.mean(), 0.5) << period;
  }
}

TEST(Cheats, WhereTheZoneDoesNotPresumeAShotStillLeavesFromWhereThePlayerIsShown) {
  TimelineRig rig({{"send.presume", false}});
  play_promptly(rig, 1, kSprint);
  const Vec3 shown = rig.state().position;
  while (rig.now() < 40) rig.tick();
  Vec3 origin;
  script().on_command = [&](ZoneAccess&, const CommandContext& shot) { origin = shot.origin; };
  rig.shoot(41);
  rig.tick();
  EXPECT_LE(distance(origin, shown), 0.151);
}

TEST(Cheats, ABackdatedShotDoesNotFireAfterDeath) {
  TimelineRig rig;
  play_promptly(rig, 10, kStand);
  rig.edit([](arena::Player& player) { player = {.position = player.position, .health = 0, .respawn_s = 2}; });
  play_promptly(rig, 2, kStand);
  rig.shoot(8);
  play_promptly(rig, 100, kStand);
  EXPECT_EQ(rig.state().shots, 0);
  rig.shoot(rig.now() - 4);
  rig.tick();
  EXPECT_EQ(rig.state().shots, 1) << "alive again, a late shot runs when it arrives";
}

}  // namespace
}  // namespace reckon::testing
