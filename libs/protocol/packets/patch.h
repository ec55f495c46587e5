#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wire/bits.h"

namespace reckon {

/// Makes one run of bytes from another. Each step adds some new bytes, and then some of the old. The new bytes that are
/// left over end it.
struct Patch {
  static constexpr size_t kMaxSteps = 1024;
  static constexpr size_t kMaxBytes = 16 * 1024;
  struct Step {
    uint32_t added = 0;
    uint32_t from = 0;
    uint32_t copied = 0;
  };

  /// Neither may be longer than kMaxBytes.
  static Patch between(Bytes old, Bytes wanted);
  /// Nothing if it does not fit them, or makes too much.
  [[nodiscard]] std::optional<std::vector<uint8_t>> applied_to(Bytes old) const;

  std::vector<Step> steps;
  std::vector<uint8_t> bytes;

  static void code(auto& io, auto& self) {
    io.list(self.steps, kMaxSteps, [&](auto& step) {
      io.number(step.added);
      io.number(step.from);
      io.number(step.copied);
    });
    io.text(self.bytes, kMaxBytes);
  }
};

}  // namespace reckon
