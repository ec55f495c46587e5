#pragma once

#include <array>

#include "wire/bits.h"

namespace reckon {

using Key = std::array<uint8_t, 32>;
inline constexpr size_t kTagBytes = 16;

/// ChaCha20-Poly1305 (IETF) for a nonce of 12 bytes, and XChaCha20-Poly1305 for one of 24.
class Cipher {
 public:
  virtual ~Cipher() = default;
  /// `sealed` is kTagBytes longer than `plain`.
  virtual void seal(MutableBytes sealed, Bytes plain, Bytes associated, Bytes nonce, const Key& key) const = 0;
  /// `plain` is kTagBytes shorter than `sealed`. False if anything was altered.
  [[nodiscard]] virtual bool open(MutableBytes plain, Bytes sealed, Bytes associated, Bytes nonce,
                                  const Key& key) const = 0;
};

class Entropy {
 public:
  virtual ~Entropy() = default;
  virtual void fill(MutableBytes bytes) = 0;

  template <class T>
  T draw() {
    std::array<uint8_t, sizeof(T)> bytes{};
    fill(bytes);
    return std::bit_cast<T>(bytes);
  }
};

}  // namespace reckon
