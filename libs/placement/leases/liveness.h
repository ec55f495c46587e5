// When a server is dead. Silence, and the age or absence of a record, prove nothing: the others have to ask it.
//
// If any of them gets an answer, it lives. If most of the fleet gets none, it is dead. Fewer than that may themselves
// be what is cut off, so they need a sign that a partition would not give.
#pragma once

#include "placement/fleet_view.h"

namespace reckon {

/// Some other server has just had an answer from it.
[[nodiscard]] bool answers_probes(const FleetView& view, const v1::ServerRecord& server);
[[nodiscard]] bool is_dead(const FleetView& view, const v1::ServerRecord& server);
/// From now until it reports again, one failed probe shows it to be dead.
void give_up(Store& store, v1::ServerRecord server, Time now);

}  // namespace reckon
