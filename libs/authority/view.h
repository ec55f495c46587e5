#pragma once

#include "authority/publisher.h"
#include "authority/repeat_schedule.h"

namespace reckon {

/// One entity in one viewer's sight, and how much of it the viewer is known to have.
struct Slot {
  enum class Phase : uint8_t {
    kFree,
    /// Until the viewer is known to have the entity, all news of it goes as a whole enter record.
    kEntering,
    kSteady,
    /// Fields changed, and no copy of them has been acknowledged.
    kUpdating,
    kLeaving,
  };

  EntityIndex entity = 0;
  uint16_t generation = 0;
  uint16_t motion_version = 0;
  uint16_t fields_version = 0;
  Phase phase = Phase::kFree;
  Detail detail = Detail::kFine;
  /// A change to the coarse stream waits for the next record, and so costs nothing.
  Detail wanted_detail = Detail::kFine;
  bool owner = false;
  /// How many more times the present segment is to be sent.
  uint8_t motion_copies = 0;
  /// How fast waiting raises its claim to room in a full snapshot.
  uint8_t weight = 0;
  /// Snapshots for which it has been passed over.
  uint16_t waited = 0;
  /// The packet that last carried its motion.
  uint16_t motion_packet = 0;
  RepeatSchedule repeats;
  /// The low bits of the edition whose fields the viewer is known to have.
  uint32_t known_edition = 0;

  void enter() {
    phase = Phase::kEntering;
    repeats.restart();
    motion_copies = 1;
    waited = 0;
  }

  void leave() {
    phase = Phase::kLeaving;
    repeats.restart();
  }
};

/// What one player can see.
struct View {
  static constexpr size_t kInitialSlots = 128;

  View() { slots.reserve(kInitialSlots); }

  std::vector<Slot> slots;
  /// No slot below this is free.
  uint32_t first_free = 0;
  /// Its snapshots have been full, so everything goes in the coarse stream.
  bool crowded = false;
  /// Losses have been looked into up to here.
  int64_t resolved_through = 0;
  int64_t lost = 0;
  /// Until this edition, near segments go out twice.
  int64_t lossy_until = 0;
  int64_t crowded_until = 0;
};

}  // namespace reckon
