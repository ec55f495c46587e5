#pragma once

#include "authority/zone.h"
#include "reckon/v1/fleet.pb.h"

namespace reckon {

/// Each player's link, as operators see it. Call it about once a second: it also keeps the sessions' means.
void write_roster(const Zone& zone, v1::Roster& roster, Time now);

}  // namespace reckon
