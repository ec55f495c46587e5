#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "protocol/model/model.h"
#include "transport/channel/message_queue.h"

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

  /// What a reliable message takes in its stream: its length, its first byte, and the `body_bits` after that.
  static size_t in_stream(size_t body_bits) {
    const auto bytes = static_cast<uint32_t>(1 + body_bits / 8);
    return size_t{8} * (bytes + (number_bits(bytes, MessageQueue::kLengthOrder) + 7) / 8);
  }

  std::map<KindId, OfKind> kinds;
  std::map<PartId, uint64_t> parts;
  std::map<MessageType, uint64_t> messages;
  std::map<MessageType, uint64_t> effects;
  /// The viewer's own exact state, and the start of each snapshot.
  uint64_t own_state = 0;
};

}  // namespace reckon
