#pragma once

#include "reckon/bot.h"
#include "reckon/rules.h"

namespace reckon {

/// Everything that the server program needs of a game.
struct ServerGame {
  GameDefinition definition;
  /// `game` was made by `definition`, and outlives the rules.
  std::unique_ptr<Rules> (*create_rules)(const Game& game) = nullptr;
  /// Offered by `--behaviour`, beside Reckon's own.
  std::vector<NamedBehaviour> behaviours;
};

/// The game defines this, and Reckon's main() calls it.
ServerGame server_game();

}  // namespace reckon
