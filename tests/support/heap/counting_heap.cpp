#include "support/heap/counting_heap.h"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace reckon::testing {

HeapCount& heap_count() {
  static thread_local HeapCount count;
  return count;
}

}  // namespace reckon::testing

namespace {

void* counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (auto& count = reckon::testing::heap_count(); count.counting) {
    ++count.allocations;
    count.live_bytes += static_cast<int64_t>(malloc_usable_size(block));
  }
  return block;
}

void release(void* block) {
  if (auto& count = reckon::testing::heap_count(); count.counting) {
    count.live_bytes -= static_cast<int64_t>(malloc_usable_size(block));
  }
  std::free(block);
}

}  // namespace

void* operator new(size_t size) { return counted(std::malloc(size + (size == 0 ? 1 : 0))); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }
void* operator new(size_t size, std::align_val_t alignment) {
  return counted(memalign(static_cast<size_t>(alignment), size));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t /*size*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { release(block); }
