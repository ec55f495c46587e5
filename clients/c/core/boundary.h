// What every call does on its way in from C and out again.
#pragma once

#include <cstring>

#include "reckon/client.h"

namespace reckon::c_api {

/// Anything larger is taken for a size that was never set.
inline constexpr uint32_t kMaxStructBytes = 1024;

// Each struct's size when it was first released. These never change, so that older callers are still served.
constexpr uint32_t first_size(const reckon_field_info*) { return 16; }
constexpr uint32_t first_size(const reckon_address*) { return 24; }
constexpr uint32_t first_size(const reckon_state*) { return 48; }
constexpr uint32_t first_size(const reckon_entity*) { return 48; }
constexpr uint32_t first_size(const reckon_event*) { return 24; }
constexpr uint32_t first_size(const reckon_link*) { return 64; }
constexpr uint32_t first_size(const reckon_options*) { return 24; }

template <class T>
bool is_sized(const T* given) {
  return given != nullptr && given->size >= first_size(given) && given->size <= kMaxStructBytes;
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

/// Copies the members that the caller's struct has over those of `value`, and leaves the rest.
template <class T>
[[nodiscard]] bool take(const T* given, T& value) {
  if (!is_sized(given)) return false;
  std::memcpy(&value, given, given->size < sizeof value ? given->size : sizeof value);
  return true;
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
