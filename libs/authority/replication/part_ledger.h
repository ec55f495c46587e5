#pragma once

#include <cstdint>
#include <map>

#include "authority/world/parts.h"
#include "protocol/packets/part_messages.h"

namespace reckon {

/// Which parts one client has, or is being sent.
struct PartLedger {
  enum class Phase : uint8_t { kUnasked, kAsked, kAnswered };
  struct Held {
    uint64_t version = 0;
    /// Null if the client had it from another zone, and this one has not had that version.
    PartValue value;
  };
  struct Entry {
    std::map<PartId, Held> parts;
    /// When it was last found in view.
    Tick seen;
  };

  [[nodiscard]] bool awaits_answer() const { return phase == Phase::kAsked; }
  void take_answer(const PartsHeld& held) {
    for (const PartsHeld::Part& part : held.parts) entities[part.entity].parts[part.id] = {part.version};
    phase = Phase::kAnswered;
    swept_at = entities.size();
  }

  Phase phase = Phase::kUnasked;
  bool is_own_due = true;
  /// The slot to go on from. The player's own parts come before the first.
  uint32_t turn = 0;
  /// Where in the stream the last part ends.
  int64_t sent_through = 0;
  std::map<EntityId, Entry> entities;
  /// How many there were after those out of view were last thinned.
  size_t swept_at = 0;
};

}  // namespace reckon
