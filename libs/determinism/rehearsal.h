// One player, put through a game's predicted functions on inputs that follow from a seed.
#pragma once

#include "protocol/model/model.h"
#include "protocol/packets/inputs.h"
#include "reckon/random.h"

namespace reckon {

/// As large as a real one, so that a game that turns the tick into a float meets the same rounding.
inline constexpr Tick kFirstRehearsalTick{50'000'000'000};

/// All that one tick may depend on.
struct Cue {
  Tick tick;
  State player;
  State shared;
  Input input;
  std::optional<Command> command;
};

/// One value that a function of the game returned.
struct Reading {
  std::string_view function;
  /// Null for what is not a field: whether a command is allowed, and what kind it launches.
  const Kind* kind = nullptr;
  const Field* field = nullptr;
  uint32_t word = 0;

  /// Like "step() gives player.velocity.x = 1.5".
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string value_text(uint32_t bits) const;
};

/// Runs one tick as a zone does, and returns the player. `readings` gets every value, in the order of the calls.
State perform(const Model& model, const Cue& cue, std::vector<Reading>& readings);

/// Holds and changes controls as a player might, and now and then does to the state what rules might.
class Prompter {
 public:
  Prompter(const Model& model, uint64_t seed);

  /// `player` is what perform() made of the cue before.
  const Cue& next(const State& player);

 private:
  uint32_t draw_code(const FieldAccess& field);
  void stir(const Layout& layout, State& state);
  void respawn();

  const Model& model_;
  Random random_;
  std::vector<CommandId> commands_;
  int64_t ticks_left_ = 0;
  InputCodes codes_{};
  Cue cue_;
};

}  // namespace reckon
