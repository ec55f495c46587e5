#include "transport/channel/message_queue.h"

#include <array>
#include <utility>

namespace reckon {
namespace {

/// A larger buffer is given back when it empties: every session may once have been sent a megabyte.
constexpr size_t kKeptQueueBytes = 64 * 1024;

}  // namespace

void MessageQueue::frame(Bytes message, std::vector<uint8_t>& bytes) {
  std::array<uint8_t, kMaxLengthBytes> length{};
  BitWriter bits(length);
  bits.write_number(message.size(), kLengthOrder);
  for (const Bytes part : {bits.written(), message}) bytes.insert(bytes.end(), part.begin(), part.end());
}

size_t MessageQueue::first_size(Bytes framed) {
  BitReader bits(framed);
  bits.read_bytes(bits.read_number(kLengthOrder));
  return framed.size() - bits.bits_left() / 8;
}

void MessageQueue::pop_into(std::vector<uint8_t>& bytes) {
  const Bytes first = this->bytes().first(first_size(this->bytes()));
  bytes.insert(bytes.end(), first.begin(), first.end());
  start_ += first.size();
  popped_ += std::ssize(first);
  if (start_ < size()) return;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<ptrdiff_t>(std::exchange(start_, 0)));
  if (bytes_.empty() && bytes_.capacity() > kKeptQueueBytes) bytes_.shrink_to_fit();
}

}  // namespace reckon
