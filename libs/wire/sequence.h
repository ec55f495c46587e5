#pragma once

#include <cstdint>

namespace reckon {

/// The number nearest to `reference` whose lowest 16 bits are `low`. Counters are 64 bits wide in memory, where they
/// never wrap, and 16 on the wire.
constexpr int64_t widen(uint16_t low, int64_t reference) {
  return reference + static_cast<int16_t>(static_cast<uint16_t>(low - static_cast<uint16_t>(reference)));
}

}  // namespace reckon
