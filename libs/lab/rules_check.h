#pragma once

#include "protocol/model/model.h"
#include "reckon/server.h"

namespace reckon {

/// Runs two zones side by side on the same random play, and names the first field in which they differ. One is given
/// new rules again and again, as a zone is when it moves to another server, so state that rules keep shows up.
Problem check_rules(const ServerGame& game, const Model& model, uint64_t seed, uint32_t ticks);

}  // namespace reckon
