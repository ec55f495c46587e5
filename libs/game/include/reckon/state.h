#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace reckon {
namespace detail {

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

  // Internal.

  template <class T>
  [[nodiscard]] T get(size_t offset) const {
    require_fit<T>();
    T value;
    std::memcpy(static_cast<void*>(&value), bytes_.data() + offset, sizeof value);
    return value;
  }

  template <class T>
  void put(size_t offset, const T& value) {
    require_fit<T>();
    std::memcpy(bytes_.data() + offset, &value, sizeof value);
  }

 private:
  template <class T>
  static constexpr void require_fit() {
    static_assert(std::is_trivially_copyable_v<T>, "a state or an input must be trivially copyable");
    static_assert(sizeof(T) <= Capacity, "a state struct may take 256 bytes, and an input struct 64");
  }

  alignas(8) std::array<uint8_t, Capacity> bytes_{};
};

}  // namespace detail

/// An entity's state, or the zone's shared state. `State::of(value)` makes one, and `as<T>()` reads it.
using State = detail::Plain<256>;
/// One tick's controls.
using Input = detail::Plain<64>;

}  // namespace reckon
