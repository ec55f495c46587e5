// Lets one function both write and read a message, so that the two cannot drift apart:
//
//   static void code(auto& io, auto& self) { io.number(self.version); io.text(self.name, 64); }
#pragma once

#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include "wire/bits.h"

namespace reckon {

class Encoder {
 public:
  static constexpr bool kReading = false;
  explicit Encoder(BitWriter& bits) : bits_(bits) {}

  void flag(bool value) { bits_.write_flag(value); }
  void number(auto value) { bits_.write_number(static_cast<uint32_t>(value)); }
  void choice(auto value, auto /*last*/) { number(value); }

  /// Any plain value of 1, 2, 4 or 8 bytes, bit for bit.
  template <class T>
  void fixed(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 8);
    uint64_t word = 0;
    std::memcpy(&word, &value, sizeof value);
    sizeof(T) == 8 ? bits_.write_u64(word) : bits_.write(word, sizeof(T) * 8);
  }

  template <size_t N>
  void block(const std::array<uint8_t, N>& bytes) {
    bits_.write_bytes(bytes);
  }

  /// A string or a vector of bytes.
  void text(const auto& value, size_t max_size) {
    require(value.size() <= max_size);
    number(value.size());
    bits_.write_bytes({reinterpret_cast<const uint8_t*>(value.data()), value.size()});
  }

  void list(const auto& items, size_t max_size, auto&& code_item) {
    require(items.size() <= max_size);
    number(items.size());
    for (const auto& item : items) code_item(item);
  }

  void require(bool condition) { valid_ = valid_ && condition; }
  [[nodiscard]] static bool has_more() { return true; }
  [[nodiscard]] bool ok() const { return valid_ && bits_.ok(); }

 private:
  BitWriter& bits_;
  bool valid_ = true;
};

class Decoder {
 public:
  static constexpr bool kReading = true;
  explicit Decoder(BitReader& bits) : bits_(bits) {}

  void flag(bool& value) { value = bits_.read_flag(); }

  template <class T>
  void number(T& value) {
    const uint32_t wide = bits_.read_number();
    value = static_cast<T>(wide);
    require(static_cast<uint32_t>(value) == wide);
  }

  template <class T>
  void choice(T& value, T last) {
    number(value);
    require(value <= last);
  }

  template <class T>
  void fixed(T& value) {
    const uint64_t word = sizeof(T) == 8 ? bits_.read_u64() : bits_.read(sizeof(T) * 8);
    std::memcpy(static_cast<void*>(&value), &word, sizeof value);
  }

  template <size_t N>
  void block(std::array<uint8_t, N>& bytes) {
    std::ranges::copy(bits_.read_bytes(N), bytes.begin());
  }

  void text(auto& value, size_t max_size) {
    const Bytes bytes = bits_.read_bytes(read_size(max_size));
    value.assign(bytes.begin(), bytes.end());
  }

  void list(auto& items, size_t max_size, auto&& code_item) {
    items.resize(read_size(max_size));
    for (auto& item : items) code_item(item);
  }

  void require(bool condition) {
    if (!condition) bits_.fail();
  }
  /// Before a field that an earlier version does not write.
  [[nodiscard]] bool has_more() const { return bits_.bits_left() >= 8; }
  [[nodiscard]] bool ok() const { return bits_.ok(); }

 private:
  size_t read_size(size_t max_size) {
    const size_t size = bits_.read_number();
    require(size <= max_size);
    return ok() ? size : 0;
  }

  BitReader& bits_;
};

template <class Message>
bool encode(BitWriter& bits, const Message& message) {
  Encoder io(bits);
  Message::code(io, message);
  return io.ok();
}

/// Bytes after the known fields are ignored: a later version may append to a message.
template <class Message>
bool decode(BitReader& bits, Message& message) {
  Decoder io(bits);
  Message::code(io, message);
  return io.ok();
}

}  // namespace reckon
