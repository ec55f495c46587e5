#pragma once

#include <cstdint>

namespace reckon::testing {

/// What operator new and delete have done while `counting` was set. Linking counting_heap.cpp replaces them.
struct HeapCount {
  bool counting = false;
  int64_t allocations = 0;
  int64_t live_bytes = 0;
};
HeapCount& heap_count();

}  // namespace reckon::testing
