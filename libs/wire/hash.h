#pragma once

#include <cstdint>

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

}  // namespace reckon
