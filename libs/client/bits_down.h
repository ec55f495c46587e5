#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "protocol/model/model.h"

namespace reckon {

/// What the bits that clients were sent were for. Reliable bytes count once, however often they were sent.
struct BitsDown {
  struct OfKind {
    /// What records take beside these: their type, slot and status, and which fields they have.
    uint64_t framing = 0;
    uint64_t motion = 0;
    /// By index.
    std::array<uint64_t, kMaxFields> fields{};
  };

  std::map<KindId, OfKind> kinds;
  std::map<PartId, uint64_t> parts;
  std::map<MessageType, uint64_t> messages;
  std::map<MessageType, uint64_t> effects;
  /// The viewer's own exact state, and the start of each snapshot.
  uint64_t own_state = 0;
};

}  // namespace reckon
