#include <gmock/gmock.h>

#include "arena/rules.h"
#include "determinism/check.h"
#include "lab/rules_check.h"
#include "support/test_game.h"

namespace reckon::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// The arena, with a flaw that a test chooses.
class FlawedArena : public arena::Arena {
 public:
  using Arena::Arena;
  static inline std::function<void(arena::Player&)> after_step;
  static inline std::function<void(arena::Rocket&)> after_launch;

  [[nodiscard]] arena::Player step(arena::Player player, const arena::Controls& input, Tick tick,
                                   const World& world) const override {
    player = Arena::step(player, input, tick, world);
    if (after_step) after_step(player);
    return player;
  }
  [[nodiscard]] std::optional<Projectile> launch(const arena::Player& player, Command command) const override {
    if (!after_launch || command.id != arena::kFireRocket) return Arena::launch(player, command);
    auto rocket = Arena::launch(player, command)->state.as<arena::Rocket>();
    after_launch(rocket);
    return Projectile{arena::kRocket, State::of(rocket)};
  }
};

/// The arena's rules, and then whatever a test adds. `ticks` is a count that the rules keep for themselves.
class FlawedRules : public arena::ArenaRules {
 public:
  using ArenaRules::ArenaRules;
  static inline std::function<void(ZoneAccess&, int ticks)> after_tick;

  void on_tick(ZoneAccess& zone) const override {
    ArenaRules::on_tick(zone);
    after_tick(zone, ++ticks_);
  }

 private:
  mutable int ticks_ = 0;
};

std::string verdict_on_rules(std::function<void(ZoneAccess&, int)> after_tick) {
  FlawedRules::after_tick = std::move(after_tick);
  const ServerGame game{arena::definition(), make_rules<FlawedRules, arena::Arena>};
  return check_rules(game, *make_model({}, game), 1, 2000).value_or(Error{"none"}).message;
}

class Determinism : public ::testing::Test {
 protected:
  void TearDown() override {
    FlawedArena::after_step = nullptr;
    FlawedArena::after_launch = nullptr;
  }
  Verdict check(uint64_t seed = 1, const SettingValues& settings = {}) {
    return check_determinism(**Model::create(game_, settings), seed, 2000, trace_);
  }
  static std::string text(const Verdict& verdict) { return verdict.difference.value_or(Error{"none"}).message; }
  std::string refusal(const GameDefinition& game) {
    const Result<Verdict> verdict = compare_with_trace(game, trace_);
    return verdict ? "none" : verdict.error().message;
  }

  GameDefinition game_ = define_game<FlawedArena>("arena", 1);
  std::vector<uint8_t> trace_;
};

TEST_F(Determinism, ASoundGameMatchesItsOwnTraceUnderTheSettingsThatItWasSavedWith) {
  const uint64_t open = check().state_hash;
  EXPECT_NE(check(2).state_hash, open);
  const Verdict pillars = check(1, {{"game.map", "pillars"}});
  EXPECT_EQ(text(pillars), "none");
  EXPECT_NE(pillars.state_hash, open);
  const Verdict again = *compare_with_trace(game_, trace_);
  EXPECT_EQ(text(again), "none");
  EXPECT_EQ(again.state_hash, pillars.state_hash);
}

TEST_F(Determinism, NamesTheFieldThatDependsOnHiddenState) {
  FlawedArena::after_step = [calls = 0](arena::Player& player) mutable { player.score = ++calls / 500; };
  EXPECT_THAT(text(check()), AllOf(HasSubstr("step() gives player.score = "), HasSubstr("other than its arguments")));
}

TEST_F(Determinism, NamesAProjectilesField) {
  FlawedArena::after_launch = [spread = Random(1)](arena::Rocket& rocket) mutable {
    rocket.velocity.y += spread.between(-1, 1);
  };
  EXPECT_THAT(text(check()), HasSubstr("launch() gives rocket.velocity.y = "));
}

TEST_F(Determinism, NamesTheZonesOwnFieldThatPredictionDependsOn) {
  FlawedArena::after_step = [](arena::Player& player) { player.velocity.x *= player.rapid_fire_s > 0 ? 1.01F : 1; };
  EXPECT_THAT(text(check()), AllOf(HasSubstr("player.velocity.x = "), HasSubstr("depends on player.rapid_fire_s")));
}

TEST_F(Determinism, StepMayKeepAFieldForTheZone) {
  FlawedArena::after_step = [](arena::Player& player) { player.respawn_s /= 2; };
  EXPECT_EQ(text(check()), "none");
}

TEST_F(Determinism, NamesAValueThatIsNotFinite) {
  FlawedArena::after_step = [](arena::Player& player) { player.slide_s = 0 / length(player.velocity); };
  EXPECT_THAT(text(check()), AllOf(HasSubstr("player.slide_s = "), HasSubstr("must be finite")));
}

TEST_F(Determinism, NamesTheTickAndFieldAtWhichAnotherBuildIsOneBitOff) {
  const uint64_t hash = check().state_hash;
  FlawedArena::after_step = [calls = 0](arena::Player& player) mutable {
    if (++calls >= 1234) player.position.y = std::nextafter(player.position.y, 1e9F);
  };
  const Verdict verdict = *compare_with_trace(game_, trace_);
  EXPECT_THAT(text(verdict), ::testing::StartsWith("tick 1234: step() gives player.position.y = "));
  EXPECT_NE(verdict.state_hash, hash);
}

TEST_F(Determinism, ATraceThatIsDamagedOrOfAnotherGameIsNotTakenForADifference) {
  check();
  EXPECT_THAT(refusal(define_game<FlawedArena>("arena", 2)), HasSubstr("another version"));
  EXPECT_THAT(refusal(test_game().definition), HasSubstr("other fields or settings"));
  trace_[trace_.size() / 2] ^= 1;
  EXPECT_THAT(refusal(game_), HasSubstr("damaged"));
  trace_[trace_.size() / 2] ^= 1;
  trace_.resize(trace_.size() - 4);
  EXPECT_THAT(refusal(game_), HasSubstr("cut short"));
  trace_.resize(20);
  EXPECT_THAT(refusal(game_), HasSubstr("not a trace"));
}

TEST_F(Determinism, SoundRulesPassOnPlayInWhichPlayersKillEachOther) {
  int best_score = 0;
  EXPECT_EQ(verdict_on_rules([&](ZoneAccess& zone, int /*ticks*/) {
              zone.each(KindId::kPlayer, [&](const Entity& player) {
                best_score = std::max(best_score, player.state.as<arena::Player>().score);
              });
            }),
            "none");
  EXPECT_GT(best_score, 0);
}

TEST_F(Determinism, NamesTheFieldThatDependsOnStateThatAMoveWouldLose) {
  const std::string verdict = verdict_on_rules([](ZoneAccess& zone, int ticks) {
    zone.each(KindId::kPlayer, [&](const Entity& entity) {
      zone.edit<arena::Player>(entity.id, [&](arena::Player& player) { player.rapid_fire_s = ticks; });
    });
  });
  EXPECT_THAT(verdict, AllOf(HasSubstr("tick 100 "), HasSubstr("player.rapid_fire_s is 100 in one zone and 1 in")));
}

TEST_F(Determinism, NamesTheKindThatRulesSpawnByDiceOfTheirOwn) {
  const std::string verdict = verdict_on_rules([dice = Random(1)](ZoneAccess& zone, int /*ticks*/) mutable {
    if (dice.chance(0.05)) zone.spawn(arena::kPickup, State::of(arena::Pickup{{1, 1, 0}}), EntityId::kNone);
  });
  EXPECT_THAT(verdict, HasSubstr("only one zone has a certain pickup"));
}

}  // namespace
}  // namespace reckon::testing
