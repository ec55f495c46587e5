// The arena as a later, incompatible build would define it, for a client that today's server must refuse.
#include "arena/game.h"

reckon::GameDefinition reckon::game_definition() {
  GameDefinition definition = arena::definition();
  ++definition.version;
  return definition;
}
