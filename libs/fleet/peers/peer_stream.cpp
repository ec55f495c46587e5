#include "fleet/peers/peer_stream.h"

#include <utility>

namespace reckon {
namespace {

/// What a socket with Linux's default buffer holds, with room left for players.
constexpr uint64_t kPeerWindowBytes = 64 << 10;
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
    queued_ = {};
    start_new_run();
    return {};
  }
  if (now >= resend_at_) {
    next_ = acked_;
    patience_ = std::min(2 * patience_, kSlowestResend);
    resend_at_ = now + patience_;
  }
  const uint64_t end = std::min({start_ + queued_.size(), acked_ + kPeerWindowBytes, next_ + max_bytes});
  const uint64_t offset = std::exchange(next_, end);
  return {run_, offset, Bytes(queued_).subspan(offset - start_, end - offset)};
}

void PeerSender::start_new_run() {
  ++run_;
  start_ = first_unacked_ = acked_ = next_ = 0;
}

void PeerSender::drop_acked_messages() {
  queued_.erase(queued_.begin(), queued_.begin() + static_cast<ptrdiff_t>(first_unacked_ - start_));
  start_ = first_unacked_;
}

void PeerSender::acknowledge(uint32_t run, uint64_t received, Time now) {
  if (run != run_ || received == acked_ || received > start_ + queued_.size()) return;
  note_progress(now);
  // The peer has forgotten this server, and waits for a start that will not come.
  if (received < acked_) {
    drop_acked_messages();
    start_new_run();
    return;
  }
  acked_ = received;
  next_ = std::max(next_, acked_);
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
  if (chunk.run != run_ || chunk.offset > received_ || received_ - chunk.offset >= chunk.bytes.size()) return true;
  unread_.erase(unread_.begin(), unread_.begin() + static_cast<ptrdiff_t>(std::exchange(read_, 0)));
  if (unread_.size() > PeerSender::kMaxQueuedBytes) return true;
  const Bytes fresh = chunk.bytes.subspan(received_ - chunk.offset);
  unread_.insert(unread_.end(), fresh.begin(), fresh.end());
  received_ += fresh.size();
  progressed_ = now;
  return true;
}

void PeerReceiver::free_buffer() {
  unread_ = std::vector<uint8_t>();
  read_ = 0;
}

Bytes PeerReceiver::next_message() {
  BitReader bits(Bytes(unread_).subspan(read_));
  const Bytes message = bits.read_bytes(bits.read(32));
  if (!bits.ok()) return {};
  read_ += kLengthBytes + message.size();
  return message;
}

}  // namespace reckon
