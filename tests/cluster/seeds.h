#pragma once

#include <cstdint>
#include <cstdlib>
#include <utility>

namespace reckon::testing {

/// From 1 to `count`, unless RECKON_SEEDS is FIRST-LAST or a single seed.
inline std::pair<uint64_t, uint64_t> seed_range(uint64_t count) {
  const char* range = std::getenv("RECKON_SEEDS");
  if (range == nullptr) return {1, count};
  char* rest = nullptr;
  const uint64_t first = std::strtoull(range, &rest, 10);
  return {first, *rest == '-' ? std::strtoull(rest + 1, nullptr, 10) : first};
}

}  // namespace reckon::testing
