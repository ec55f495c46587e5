// What every call does on its way in from C and out again.
#pragma once

#include <cstring>

#include "reckon/client.h"

namespace reckon::c_api {

/// Anything larger is taken for a size that was never set.
inline constexpr uint32_t kMaxStructBytes = 1024;

/// A struct that gains members specialises this with its size before them, so that older callers are still served.
template <class T>
inline constexpr size_t kFirstSize = sizeof(T);

template <class T>
bool is_sized(const T* given) {
  return given != nullptr && given->size >= kFirstSize<T> && given->size <= kMaxStructBytes;
}

/// Fills as much as the caller's struct holds, and zeroes any members that it has and this build lacks.
template <class T>
reckon_result give(T* out, T value) {
  if (!is_sized(out)) return RECKON_ERROR_ARGUMENT;
  value.size = out->size;
  if (value.size > sizeof value) std::memset(out, 0, value.size);
  std::memcpy(out, &value, value.size < sizeof value ? value.size : sizeof value);
  return RECKON_OK;
}

reckon_result guarded(const auto& call) noexcept {
#if __cpp_exceptions
  try {
    return call();
  } catch (...) {
    return RECKON_ERROR_INTERNAL;
  }
#else
  return call();
#endif
}

}  // namespace reckon::c_api
