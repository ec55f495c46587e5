#include "fleet/peers/peer_stream.h"

namespace reckon {
namespace {

/// What a socket with Linux's default buffer holds, with room left for players.
constexpr uint64_t kPeerWindowBytes = 64 << 10;
/// Longer than a busy peer takes to look at its socket.
constexpr Duration kFirstResend = 40ms;
constexpr Duration kSlowestResend = 320ms;
constexpr Duration kGiveUpAfter = 3s;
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
    ++run_;
    queued_ = {};
    start_ = acked_ = next_ = 0;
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

void PeerSender::acknowledge(uint32_t run, uint64_t received, Time now) {
  if (run != run_ || received <= acked_ || received > start_ + queued_.size()) return;
  acked_ = received;
  next_ = std::max(next_, acked_);
  note_progress(now);
  if (acked_ - start_ < queued_.size() / 2) return;
  queued_.erase(queued_.begin(), queued_.begin() + static_cast<ptrdiff_t>(acked_ - start_));
  start_ = acked_;
}

void PeerReceiver::accept(const PeerSender::Chunk& chunk) {
  if (chunk.run > run_) {
    *this = {};
    run_ = chunk.run;
  }
  if (chunk.run != run_ || chunk.offset > received_ || received_ - chunk.offset >= chunk.bytes.size()) return;
  unread_.erase(unread_.begin(), unread_.begin() + static_cast<ptrdiff_t>(std::exchange(read_, 0)));
  if (unread_.size() > PeerSender::kMaxQueuedBytes) return;
  const Bytes fresh = chunk.bytes.subspan(received_ - chunk.offset);
  unread_.insert(unread_.end(), fresh.begin(), fresh.end());
  received_ += fresh.size();
}

Bytes PeerReceiver::next_message() {
  BitReader bits(Bytes(unread_).subspan(read_));
  const Bytes message = bits.read_bytes(bits.read(32));
  if (!bits.ok()) return {};
  read_ += kLengthBytes + message.size();
  return message;
}

}  // namespace reckon
