#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace reckon {

/// A fixed array indexed by an ever-growing counter, so each item overwrites the one `capacity()` before it.
template <class T>
class Ring {
 public:
  explicit Ring(int64_t at_least) : items_(std::bit_ceil(static_cast<size_t>(at_least))), mask_(items_.size() - 1) {}

  T& operator[](int64_t counter) { return items_[static_cast<size_t>(counter) & mask_]; }
  const T& operator[](int64_t counter) const { return items_[static_cast<size_t>(counter) & mask_]; }
  [[nodiscard]] int64_t capacity() const { return static_cast<int64_t>(mask_) + 1; }

 private:
  std::vector<T> items_;
  size_t mask_;
};

}  // namespace reckon
