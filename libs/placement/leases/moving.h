// The matchmaker only orders a move, by naming a successor in the lease. The two servers carry it out between them.
#pragma once

#include "placement/refusal.h"
#include "placement/replica.h"

namespace reckon {

/// An operator's move. With no server named, one is chosen. Returns the lease that the zone will have: the move is done
/// when the store has that epoch, and has failed if the lease has lost its successor without reaching it.
Answer<v1::Lease> request_move(Replica& replica, uint64_t zone, const std::string& server, Time now);

/// Moves zones off draining servers, and evens out the rest.
void start_due_moves(Replica& replica, Time now);

}  // namespace reckon
