#include "bazaar/game.h"

reckon::GameDefinition reckon::game_definition() { return bazaar::definition(); }
