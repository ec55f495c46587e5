#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "wire/bits.h"

namespace reckon {

/// Messages end to end, each after its length, as a reliable stream carries them.
class MessageQueue {
 public:
  static constexpr unsigned kLengthOrder = 4;
  static constexpr size_t kMaxLengthBytes = 4;

  MessageQueue() = default;
  MessageQueue(Bytes framed, int64_t popped) : bytes_(framed.begin(), framed.end()), popped_(popped) {}

  /// Adds the message, after its length, to the end of `bytes`.
  static void frame(Bytes message, std::vector<uint8_t>& bytes);
  /// How many bytes the first message takes with its length. All of them, if it is cut short.
  static size_t first_size(Bytes framed);

  void push(Bytes message) { frame(message, bytes_); }
  /// Moves the first message, with its length, to the end of `bytes`.
  void pop_into(std::vector<uint8_t>& bytes);

  [[nodiscard]] Bytes bytes() const { return Bytes(bytes_).subspan(start_); }
  [[nodiscard]] size_t size() const { return bytes_.size() - start_; }
  /// The bytes that have ever left it.
  [[nodiscard]] int64_t popped() const { return popped_; }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }

 private:
  std::vector<uint8_t> bytes_;
  size_t start_ = 0;
  int64_t popped_ = 0;
};

}  // namespace reckon
