#include "transport/reliable_stream.h"

#include "wire/sequence.h"

namespace reckon {
namespace {

/// A backlog this small rides in every packet until it is acknowledged, so a lost command costs no round trip.
constexpr size_t kRideAlongBytes = 96;
/// Well under half of what a 16-bit offset can tell apart.
constexpr int64_t kWindowBytes = 12 * 1024;
constexpr size_t kInitialBufferBytes = 512;
constexpr unsigned kLengthOrder = 4;
constexpr size_t kMaxLengthBytes = 4;

}  // namespace

ReliableStream::ReliableStream() {
  outbox_.reserve(kInitialBufferBytes);
  inbox_.reserve(kInitialBufferBytes);
}

ReliableStream::ReliableStream(const Position& position) : ReliableStream() {
  outbox_.assign(position.unacked.begin(), position.unacked.end());
  inbox_.assign(position.unread.begin(), position.unread.end());
  acked_ = next_to_send_ = position.acked;
  highest_sent_ = bytes_queued_ever();
  received_ = position.received;
  owes_ack_ = true;
}

bool ReliableStream::send(Bytes message) {
  if (message.empty() || message.size() > kMaxMessageBytes) return false;
  if (outbox_.size() + kMaxLengthBytes + message.size() > kMaxQueuedBytes) return false;
  std::array<uint8_t, kMaxLengthBytes> length{};
  BitWriter bits(length);
  bits.write_number(message.size(), kLengthOrder);
  for (const Bytes part : {bits.written(), message}) outbox_.insert(outbox_.end(), part.begin(), part.end());
  return true;
}

Bytes ReliableStream::next_message() {
  const Bytes unread = Bytes(inbox_).subspan(inbox_read_);
  if (unread.empty()) return {};
  BitReader bits(unread);
  const size_t size = bits.read_number(kLengthOrder);
  if (bits.ok() ? size == 0 || size > kMaxMessageBytes : unread.size() >= kMaxLengthBytes) broken_ = true;
  const Bytes message = bits.read_bytes(size);
  if (broken_ || !bits.ok()) return {};
  inbox_read_ = inbox_.size() - bits.bits_left() / 8;
  return message;
}

bool ReliableStream::has_news(Time now, Duration resend_after) const {
  if (outbox_.empty()) return false;
  return next_to_send_ < std::min(bytes_queued_ever(), acked_ + kWindowBytes) || now - waiting_since_ >= resend_after;
}

void ReliableStream::write(BitWriter& bits, size_t max_chunk_bytes, Time now, Duration resend_after) {
  bits.write_flag(owes_ack_);
  if (owes_ack_) bits.write(low_bits(received_, 16), 16);
  owes_ack_ = owes_prompt_ack_ = false;

  const bool rides_along = outbox_.size() <= std::min(kRideAlongBytes, max_chunk_bytes);
  if (rides_along || now - waiting_since_ >= resend_after) next_to_send_ = acked_;
  if (next_to_send_ == acked_) waiting_since_ = now;
  const int64_t sendable = std::min(bytes_queued_ever(), acked_ + kWindowBytes) - next_to_send_;
  const size_t size = std::min<size_t>(sendable, max_chunk_bytes);
  bits.write_flag(size > 0);
  if (size == 0) return;
  bits.write(low_bits(next_to_send_, 16), 16);
  bits.write_number(size, kLengthOrder);
  bits.write_bytes(Bytes(outbox_).subspan(next_to_send_ - acked_, size));
  next_to_send_ += static_cast<int64_t>(size);
  highest_sent_ = std::max(highest_sent_, next_to_send_);
}

ReliableStream::Section ReliableStream::read(BitReader& bits) const {
  Section section;
  if (bits.read_flag()) section.acked = widen(bits.read(16), acked_);
  if (section.acked > highest_sent_) bits.fail();
  if (bits.read_flag()) {
    section.offset = widen(bits.read(16), received_);
    section.chunk = bits.read_bytes(bits.read_number(kLengthOrder));
  }
  return section;
}

void ReliableStream::accept(const Section& section, Time now) {
  if (section.acked > acked_) {
    outbox_.erase(outbox_.begin(), outbox_.begin() + (*section.acked - acked_));
    acked_ = *section.acked;
    next_to_send_ = std::max(next_to_send_, acked_);
    waiting_since_ = now;
  }
  if (section.chunk.empty()) return;
  owes_ack_ = true;
  owes_prompt_ack_ = owes_prompt_ack_ || section.chunk.size() > kRideAlongBytes;
  inbox_.erase(inbox_.begin(), inbox_.begin() + static_cast<ptrdiff_t>(inbox_read_));
  inbox_read_ = 0;

  // A chunk after a gap, or one with no room, is dropped: the sender comes back to it.
  const int64_t known = received_ - section.offset;
  if (known < 0 || known >= std::ssize(section.chunk)) return;
  const Bytes fresh = section.chunk.subspan(known);
  if (inbox_.size() + fresh.size() > kMaxQueuedBytes) return;
  inbox_.insert(inbox_.end(), fresh.begin(), fresh.end());
  received_ += std::ssize(fresh);
}

}  // namespace reckon
