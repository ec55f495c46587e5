#include "bazaar/game.h"

reckon::ServerGame reckon::server_game() { return bazaar::server_game(); }
