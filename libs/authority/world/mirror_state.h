// A mirror is a copy of an entity that a neighbour owns: players see it and rules can find it, and whatever rules do to
// it is passed on to its owner. This is its state; fleet/borders/ownership.h decides which entities are mirrors.
#pragma once

#include "authority/world/zone_state.h"

namespace reckon {

/// An entity's details are its parts, and who a player is. They seldom change, so a listing has only their version.
uint64_t details_of(const EntityRecord& record);
/// For a neighbour that has the version `since`, which may be zero.
void save_details(const EntityRecord& record, uint64_t since, v1::SavedEntity& saved);
/// `saved` is how its owner had it after the tick `as_of`.
void put_mirror(ZoneState& zone, const v1::SavedEntity& saved, Tick as_of);
/// Carries each forward by its velocity, for one tick.
void advance_mirrors(ZoneState& zone);

/// What rules have changed in a mirror, for its owner to do again.
v1::Edit edit_between(const Layout& layout, const State& before, const State& state);
/// Does it to the entity itself, as rules would.
void apply_edit(ZoneAccess& zone, const Layout& layout, const v1::Edit& edit);

}  // namespace reckon
