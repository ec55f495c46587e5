// Parts go on the reliable stream, so a zone knows which version of each a client will have, and none arrives out of
// turn. A client of release 1.0.0 never answers the question, and so is sent none.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/packets/messages.h"
#include "protocol/packets/patch.h"

namespace reckon {

/// From each new owner of a session, which sends no parts until it has the answer.
struct PartsQuestion {
  static constexpr ReliableType kType = ReliableType::kPartsQuestion;
  /// Of its takeover.
  uint64_t term = 0;

  static void code(auto& io, auto& self) { io.fixed(self.term); }
};

/// All that the client has, once it has read everything before the question.
struct PartsHeld {
  static constexpr ReliableType kType = ReliableType::kPartsHeld;
  static constexpr size_t kMaxParts = 1000;
  struct Part {
    EntityId entity{};
    PartId id{};
    uint64_t version = 0;
  };
  uint64_t term = 0;
  std::vector<Part> parts;

  static void code(auto& io, auto& self) {
    io.fixed(self.term);
    io.list(self.parts, kMaxParts, [&](auto& part) {
      io.fixed(part.entity);
      io.fixed(part.id);
      io.fixed(part.version);
    });
  }
};

struct PartChange {
  static constexpr ReliableType kType = ReliableType::kPartChange;
  EntityId entity{};
  PartId id{};
  /// Zero takes the part away.
  uint64_t version = 0;
  /// To the value that the client has.
  Patch patch;

  static void code(auto& io, auto& self) {
    io.fixed(self.entity);
    io.fixed(self.id);
    io.fixed(self.version);
    Patch::code(io, self.patch);
  }
};

/// Entities that have been out of view for a while.
struct PartsForgotten {
  static constexpr ReliableType kType = ReliableType::kPartsForgotten;
  static constexpr size_t kMaxEntities = 1024;
  std::vector<EntityId> entities;

  static void code(auto& io, auto& self) {
    io.list(self.entities, kMaxEntities, [&](auto& entity) { io.fixed(entity); });
  }
};

}  // namespace reckon
