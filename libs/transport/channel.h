#pragma once

#include "transport/acks.h"
#include "transport/rejection.h"
#include "transport/reliable_stream.h"

namespace reckon {

/// The start of every payload, in both directions: acks, then the reliable stream. Inputs or a snapshot follow.
class Channel {
 public:
  struct Arrival {
    std::optional<Rejection> rejection;
    std::optional<Duration> rtt;
  };

  Channel() = default;
  Channel(const Acks& acks, const ReliableStream::Position& position) : stream_(position), acks_(acks) {}

  void write(BitWriter& bits, size_t max_reliable_bytes, Time now) {
    acks_.write(bits, now);
    stream_.write(bits, max_reliable_bytes, now, resend_after());
  }

  /// A rejected payload changes nothing.
  Arrival read(BitReader& bits, Time now) {
    const Acks::Header header = acks_.read(bits);
    if (bits.ok() && acks_.is_stale(header)) return {Rejection::kOutOfOrder};
    const ReliableStream::Section section = stream_.read(bits);
    if (!bits.ok()) return {Rejection::kBadPayload};
    stream_.accept(section, now);
    return {std::nullopt, acks_.accept(header, now)};
  }

  /// The stream needs a packet, whether or not there is anything else to send.
  [[nodiscard]] bool wants_packet(Time now) const {
    return stream_.owes_prompt_ack() || stream_.has_news(now, resend_after());
  }

  [[nodiscard]] const Acks& acks() const { return acks_; }
  [[nodiscard]] const RttEstimate& rtt() const { return acks_.rtt(); }
  [[nodiscard]] ReliableStream& stream() { return stream_; }
  [[nodiscard]] const ReliableStream& stream() const { return stream_; }

 private:
  /// The peer answers on its next tick, which at the lowest rate is 100 ms away.
  [[nodiscard]] Duration resend_after() const { return std::min<Duration>(rtt().pessimistic() + 110ms, 1s); }

  ReliableStream stream_;
  Acks acks_;
};

}  // namespace reckon
