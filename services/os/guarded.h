#pragma once

#include <mutex>

namespace reckon {

/// A value that several threads use, reachable only under its lock.
template <class T>
class Guarded {
 public:
  auto with(auto&& use) {
    const std::lock_guard lock(mutex_);
    return use(value_);
  }

  [[nodiscard]] T copy() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

}  // namespace reckon
