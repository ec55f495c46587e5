#include "authority/sessions/session.h"

namespace reckon {
namespace {

/// The most that the channel's header takes, with its ack bitmap, and that a takeover takes.
constexpr size_t kChannelHeaderBytes = 52;
constexpr size_t kTakeoverBytes = 29;

}  // namespace

bool Session::owns_payload(BitReader& bits) const {
  const PayloadStart start = PayloadStart::read(bits);
  if (!has_channel() || start != PayloadStart::of(start.kind, channel_id)) return false;
  // A new channel would take any payload for its first, so until it has had one, the tag is not proof enough.
  if (start.kind == PayloadKind::kTakeover) return bits.read_u64() == channel_id;
  return start.kind == PayloadKind::kSession && channel.acks().newest_received() > 0;
}

Channel::Arrival Session::read_channel(BitReader& bits, Time now) {
  const int64_t resolved = channel.acks().resolved_through();
  const int64_t acked = channel.stream().bytes_acked();
  const Channel::Arrival arrival = channel.read(bits, now);
  if (channel.acks().resolved_through() > resolved) ticks_unanswered = 0;
  if (channel.stream().bytes_acked() > acked) stream_advanced = now;
  const bool was_announcing = announcing;
  announcing = announcing && channel.acks().resolved_through() <= announced_after;
  if (was_announcing && !announcing) {
    recovery.reset();
    followed_term = takeover.term;
  }
  return arrival;
}

void Session::write_channel(BitWriter& bits, size_t max_reliable_bytes, Time now) {
  const PayloadKind kind = !announcing ? PayloadKind::kSession
                           : recovery  ? PayloadKind::kRecovery
                                       : PayloadKind::kTakeover;
  PayloadStart::of(kind, channel_id).write(bits);
  if (announcing) encode(bits, takeover);
  if (kind == PayloadKind::kRecovery) {
    encode(bits, *recovery);
    max_reliable_bytes -= std::min(max_reliable_bytes, StreamRecovery::kMaxBytes);
  }
  channel.write(bits, max_reliable_bytes, now);
}

Bytes Session::write_stream_payload(MutableBytes buffer, size_t datagram_bytes, Time now) {
  const size_t overhead = kPacketOverheadBytes + kChannelHeaderBytes + (announcing ? kTakeoverBytes : 0);
  static_assert(kPacketOverheadBytes + kChannelHeaderBytes + kTakeoverBytes < SendBudget::kSmallestDatagram);
  BitWriter bits(buffer);
  write_channel(bits, datagram_bytes - overhead, now);
  bits.write_flag(false);
  return finish_payload(bits, datagram_bytes, now);
}

Bytes Session::finish_payload(BitWriter& bits, size_t datagram_bytes, Time now) {
  const auto size = [&] { return bits.written().size() + kPacketOverheadBytes; };
  // A trial proves only its own size, so it is padded to the one in question.
  if (size() > path.limit() && size() < datagram_bytes) {
    static constexpr std::array<uint8_t, kMaxPayloadBytes> kZeros{};
    bits.write_bytes(Bytes(kZeros).first(datagram_bytes - size()));
  }
  assert(bits.ok());
  budget.spend(size());
  path.sent(size(), channel.acks(), now);
  return bits.written();
}

}  // namespace reckon
