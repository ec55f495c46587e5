// How a zone's state, and each entity in it, is saved and carried on from. States are in the zone's own formats.
#pragma once

#include "authority/world/zone_state.h"

namespace reckon {

/// How much of an entity is saved.
enum class SaveDepth : uint8_t {
  /// Its state.
  kMirror,
  /// And what a player keeps through a crash.
  kCheckpoint,
  /// And all that is unsettled between a player and its client.
  kLive,
  /// And where it has lately been shown, which the zone that gets it has never seen.
  kLiveZone,
};

/// All but the entities.
void save_state(const ZoneState& zone, v1::Checkpoint& saved);
void save_entity(const ZoneState& zone, const EntityRecord& record, SaveDepth depth, v1::SavedEntity& saved);

/// Where the entity was lately shown, up to the zone's present tick.
void restore_trail(ZoneState& zone, const v1::SavedEntity& saved, EntityRecord& record);
void restore_all_but_entities(ZoneState& zone, const v1::Checkpoint& saved);
void restore_state(ZoneState& zone, const v1::Checkpoint& saved);
/// Makes it the zone's own. Null if place_entity() finds no place. A player's timeline may still have to catch up.
EntityRecord* adopt_entity(ZoneState& zone, const v1::SavedEntity& saved, Tick saved_at);
/// Its mirror, or a new record without a state. Null if it is owned already, or there is no room.
EntityRecord* place_entity(ZoneState& zone, const v1::SavedEntity& saved);

}  // namespace reckon
