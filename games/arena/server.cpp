#include "reckon/server.h"

#include "arena/fighter.h"
#include "arena/rules.h"

reckon::ServerGame reckon::server_game() {
  return {.definition = arena::definition(),
          .create_rules = make_rules<arena::ArenaRules, arena::Arena>,
          .behaviours = {named_behaviour<arena::Fighter>("fight")},
          .demo_settings = {{"game.map", "pillars"}, {"game.pickups", 3.0}}};
}
