#pragma once

#include <cstddef>

namespace reckon {

inline constexpr size_t kCacheLine = 64;

/// Starts loading memory that will be needed in a moment. Between two ticks a player's data falls out of the cache,
/// and waiting for it line by line costs more than the work that is then done on it.
inline void prefetch(const void* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
    // Without this, GCC finds that a function that only prefetches has no effect, and drops the calls to it.
    asm volatile("");
  }
}

}  // namespace reckon
