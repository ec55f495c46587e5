#include "arena/game.h"

reckon::GameDefinition reckon::game_definition() { return arena::definition(); }
