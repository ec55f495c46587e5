#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace reckon {

/// A quick hash that is the same on every platform. It detects accidents, and is no defence against an attacker.
class Hash {
 public:
  void add(uint64_t word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15;
    state_ ^= state_ >> 29;
  }
  [[nodiscard]] uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 0x243F6A8885A308D3;
};

inline uint64_t hash_of(std::span<const uint8_t> bytes) {
  Hash hash;
  hash.add(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<size_t>(8, bytes.size() - at));
    hash.add(word);
  }
  return hash.value();
}

}  // namespace reckon
