#pragma once

#include "transport/channel/acks.h"
#include "transport/channel/reliable_stream.h"
#include "transport/rejection.h"

namespace reckon {

/// The start of every payload, in both directions: acks, then the reliable stream. Inputs or a snapshot follow.
class Channel {
 public:
  struct Arrival {
    std::optional<Rejection> rejection;
    std::optional<Duration> rtt;
    /// With kOutOfOrder: the sequence of one that is only just late. Its chunk was taken, and the rest can be read.
    std::optional<int64_t> late;
  };

  Channel() = default;
  Channel(const Acks& acks, const ReliableStream::Position& position) : stream_(position), acks_(acks) {}

  void write(BitWriter& bits, size_t max_reliable_bytes, Time now) {
    acks_.write(bits, now);
    if (stream_.write(bits, max_reliable_bytes, now, resend_after())) sending_since_ = acks_.last_sent();
  }

  /// A rejected payload changes nothing, unless it is `late`.
  Arrival read(BitReader& bits, Time now) {
    const Acks::Header header = acks_.read(bits);
    if (bits.ok() && acks_.is_stale(header) && !acks_.is_just_late(header)) return {Rejection::kOutOfOrder};
    const ReliableStream::Section section = stream_.read(bits);
    if (!bits.ok()) return {Rejection::kBadPayload};
    if (acks_.is_stale(header)) {
      stream_.accept_late(section);
      return {Rejection::kOutOfOrder, std::nullopt, header.sequence};
    }
    stream_.accept(section, now);
    const std::optional<Duration> rtt = acks_.accept(header, now);
    // A loss is known a round trip after it, which is well before the stream's own time-out.
    if (acks_.newest_lost() >= sending_since_) {
      stream_.go_back();
      sending_since_ = INT64_MAX;
    }
    return {std::nullopt, rtt};
  }

  /// The caller has used the rest of a `late` payload too, so it is not lost.
  void accept_late(int64_t sequence) { acks_.accept_late(sequence); }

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

  /// The packet in which the stream last started from its first unacknowledged byte. Earlier losses are made good.
  int64_t sending_since_ = INT64_MAX;
  ReliableStream stream_;
  Acks acks_;
};

}  // namespace reckon
