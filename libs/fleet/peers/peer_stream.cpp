#include "fleet/peers/peer_stream.h"

#include <utility>

namespace reckon {
namespace {

/// A peer that is silent may be busy or dead, so it is not sent a whole window again.
constexpr uint64_t kResendBytes = 64 << 10;
constexpr size_t kMaxEarlyPeerChunks = 2048;
/// Longer than a busy peer takes to look at its socket.
constexpr Duration kFirstResend = 40ms;
constexpr Duration kSlowestResend = 320ms;
constexpr Duration kGiveUpAfter = 3s;
/// Far longer than a sender repeats itself for, and shorter than it takes to forget a peer.
constexpr Duration kIdleAfter = 5min;
constexpr size_t kLengthBytes = 4;

}  // namespace

void PeerSender::note_progress(Time now) {
  progressed_ = now;
  patience_ = kFirstResend;
  resend_at_ = now + patience_;
}

bool PeerSender::queue(std::string_view message, Time now) {
  if (message.empty() || backlog() + kLengthBytes + message.size() > kMaxQueuedBytes) return false;
  if (backlog() == 0) note_progress(now);
  const auto length = std::bit_cast<std::array<uint8_t, kLengthBytes>>(static_cast<uint32_t>(message.size()));
  for (const Bytes part : {Bytes(length), bytes_of(message)}) queued_.insert(queued_.end(), part.begin(), part.end());
  return true;
}

PeerSender::Chunk PeerSender::next(size_t max_bytes, Time now) {
  if (backlog() == 0) return {};
  if (now - progressed_ >= kGiveUpAfter) {
    queued_ = std::vector<uint8_t>();
    start_new_run();
    return {};
  }
  if (now >= resend_at_) {
    repair_ = acked_;
    repair_end_ = std::min(next_, acked_ + kResendBytes);
    patience_ = std::min(2 * patience_, kSlowestResend);
    resend_at_ = now + patience_;
  }
  uint64_t gap_end = repair_end_;
  for (const HeldBytes held : held_) {
    if (held.begin > repair_) gap_end = std::min(gap_end, held.begin);
    if (held.begin <= repair_) repair_ = std::max(repair_, held.end);
  }
  if (repair_ < gap_end) return take(repair_, std::min(gap_end, repair_ + max_bytes));
  return take(next_, std::min({start_ + queued_.size(), acked_ + window_bytes_, next_ + max_bytes}));
}

PeerSender::Chunk PeerSender::take(uint64_t& from, uint64_t end) const {
  const uint64_t offset = std::exchange(from, end);
  return {run_, offset, Bytes(queued_).subspan(offset - start_, end - offset)};
}

void PeerSender::start_new_run() {
  ++run_;
  start_ = first_unacked_ = acked_ = next_ = repair_ = repair_end_ = 0;
  held_.clear();
}

void PeerSender::drop_acked_messages() {
  queued_.erase(queued_.begin(), queued_.begin() + static_cast<ptrdiff_t>(first_unacked_ - start_));
  start_ = first_unacked_;
}

void PeerSender::acknowledge(uint32_t run, uint64_t received, std::span<const HeldBytes> held, Time now) {
  if (run != run_ || received > start_ + queued_.size()) return;
  held_.assign(held.begin(), held.end());
  if (!held.empty()) {
    // Each gap is mended once as soon as it is known. The peer is there, so the next try comes soon too.
    repair_end_ = std::max(repair_end_, std::min(held.back().begin, next_));
    resend_at_ -= std::exchange(patience_, kFirstResend) - kFirstResend;
  }
  if (received == acked_) return;
  note_progress(now);
  // The peer has forgotten this server, and waits for a start that will not come.
  if (received < acked_) {
    drop_acked_messages();
    start_new_run();
    return;
  }
  acked_ = received;
  next_ = std::max(next_, acked_);
  repair_ = std::max(repair_, acked_);
  while (first_unacked_ < acked_) {
    const uint64_t end =
        first_unacked_ + kLengthBytes + BitReader(Bytes(queued_).subspan(first_unacked_ - start_)).read(32);
    if (end > acked_) break;
    first_unacked_ = end;
  }
  if (first_unacked_ - start_ >= queued_.size() / 2) drop_acked_messages();
}

bool PeerReceiver::accept(const PeerSender::Chunk& chunk, Time now) {
  // A sender of release 1.0.0 that has forgotten this server counts its runs from 1 again.
  const bool is_idle = now - progressed_ >= kIdleAfter;
  if (chunk.run > run_ || (is_idle && chunk.offset == 0)) {
    *this = {};
    run_ = chunk.run;
    progressed_ = now;
  } else if (is_idle && (chunk.run != run_ || chunk.offset != received_)) {
    // It would take an ack of the old run for one of its new.
    return false;
  }
  if (chunk.run != run_ || chunk.bytes.empty()) return true;
  if (chunk.offset > received_) {
    if (chunk.offset - received_ < PeerSender::kWidestWindowBytes && early_.size() < kMaxEarlyPeerChunks)
      early_.try_emplace(chunk.offset, chunk.bytes.begin(), chunk.bytes.end());
    return true;
  }
  unread_.erase(unread_.begin(), unread_.begin() + static_cast<ptrdiff_t>(std::exchange(read_, 0)));
  if (unread_.size() > PeerSender::kMaxQueuedBytes) return true;
  const uint64_t before = received_;
  append(chunk.offset, chunk.bytes);
  for (; !early_.empty() && early_.begin()->first <= received_; early_.erase(early_.begin()))
    append(early_.begin()->first, early_.begin()->second);
  if (received_ > before) progressed_ = now;
  return true;
}

void PeerReceiver::append(uint64_t offset, Bytes bytes) {
  if (received_ - offset >= bytes.size()) return;
  const Bytes fresh = bytes.subspan(received_ - offset);
  unread_.insert(unread_.end(), fresh.begin(), fresh.end());
  received_ += fresh.size();
}

std::vector<HeldBytes> PeerReceiver::held() const {
  std::vector<HeldBytes> held;
  for (const auto& [offset, bytes] : early_) {
    if (held.empty() || offset > held.back().end) {
      if (held.size() == kMaxHeldInAck) break;
      held.push_back({offset});
    }
    held.back().end = std::max(held.back().end, offset + bytes.size());
  }
  return held;
}

void PeerReceiver::free_buffer() {
  unread_ = std::vector<uint8_t>();
  read_ = 0;
  early_.clear();
}

Bytes PeerReceiver::next_message() {
  BitReader bits(Bytes(unread_).subspan(read_));
  const Bytes message = bits.read_bytes(bits.read(32));
  if (!bits.ok()) return {};
  read_ += kLengthBytes + message.size();
  return message;
}

}  // namespace reckon
