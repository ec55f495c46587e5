// How a zone's state, and each entity in it, is saved and carried on from. States are in the zone's own formats.
#pragma once

#include "authority/world/zone_state.h"

namespace reckon {

/// A restored zone passes over the ids that it may have given out in the time that was lost.
inline constexpr uint32_t kSerialsLostInACrash = 1 << 14;

/// How much of an entity is saved.
enum class SaveDepth : uint8_t {
  /// Its state.
  kMirror,
  /// And its parts, and what a player keeps through a crash.
  kCheckpoint,
  /// And its pushes, its commands and where its channel stands. The journal sends parts and the rest in a
  /// leaner form.
  kJournal,
  /// As the next, for a copy that may be out of date by the time that it is used.
  kDoubtful,
  /// And all that is unsettled between a player and its client.
  kLive,
  /// And where it has lately been shown, which the zone that gets it has never seen.
  kLiveZone,
};

/// What never changes, and all that does but the entities.
void save_setup(const ZoneState& zone, v1::Checkpoint& saved);
void save_clock(const ZoneState& zone, v1::Checkpoint& saved);
void save_entity(const ZoneState& zone, const EntityRecord& record, SaveDepth depth, v1::SavedEntity& saved);

/// Where the entity was lately shown, up to the zone's present tick.
void restore_trail(ZoneState& zone, const v1::SavedEntity& saved, EntityRecord& record);
void restore_all_but_entities(ZoneState& zone, const v1::Checkpoint& saved);
void restore_state(ZoneState& zone, const v1::Checkpoint& saved);
/// The same, from the very tick of `saved`, for a zone that has been given its other entities ahead of it.
void resume_state(ZoneState& zone, const v1::Checkpoint& saved);
/// Makes it the zone's own. Null if place_entity() finds no place. A player's timeline may still have to catch up.
EntityRecord* adopt_entity(ZoneState& zone, const v1::SavedEntity& saved, Tick saved_at);
/// Its mirror, or a new record without a state. Null if it is owned already, or there is no room.
EntityRecord* place_entity(ZoneState& zone, const v1::SavedEntity& saved);

}  // namespace reckon
