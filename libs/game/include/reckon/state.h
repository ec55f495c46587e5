#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace reckon {

/// Holds one of the game's plain structs, so that Reckon can store and copy it without knowing its type.
template <size_t Capacity>
class Plain {
 public:
  static constexpr size_t kCapacity = Capacity;

  template <class T>
  static Plain of(const T& value) {
    Plain plain;
    plain.put(0, value);
    return plain;
  }

  template <class T>
  [[nodiscard]] T as() const {
    return get<T>(0);
  }

  template <class T>
  [[nodiscard]] T get(size_t offset) const {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= Capacity);
    T value;
    std::memcpy(static_cast<void*>(&value), bytes_.data() + offset, sizeof value);
    return value;
  }

  template <class T>
  void put(size_t offset, const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= Capacity);
    std::memcpy(bytes_.data() + offset, &value, sizeof value);
  }

 private:
  alignas(8) std::array<uint8_t, Capacity> bytes_{};
};

/// An entity's state, or the zone's shared state.
using State = Plain<256>;
/// One tick's controls.
using Input = Plain<64>;

}  // namespace reckon
