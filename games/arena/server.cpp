#include "reckon/server.h"

#include "arena/fighter.h"
#include "arena/rules.h"

reckon::ServerGame reckon::server_game() {
  return {arena::definition(),
          [](const Game& game) -> std::unique_ptr<Rules> {
            return std::make_unique<arena::ArenaRules>(static_cast<const arena::Arena&>(game));
          },
          {{"fight", []() -> std::unique_ptr<Behaviour> { return std::make_unique<arena::Fighter>(); }}},
          {{"game.map", "pillars"}, {"game.pickups", 3.0}}};
}
