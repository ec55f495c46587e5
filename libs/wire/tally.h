#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace reckon {

/// Counts by the values of an enum.
template <class Enum, size_t N, class Count = uint64_t>
struct Tally : std::array<Count, N> {
  Count& of(Enum key) { return (*this)[static_cast<size_t>(key)]; }
  [[nodiscard]] Count of(Enum key) const { return (*this)[static_cast<size_t>(key)]; }
};

}  // namespace reckon
