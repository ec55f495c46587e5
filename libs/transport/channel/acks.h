// Numbers packets, and tells each sender what became of them and how long the trip took.
//
//   sequence (16) | has ack (1) [ newest received (16) | held for (16) | span (number) | all (1) [ bitmap (span) ] ]
#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "transport/channel/rtt.h"
#include "wire/bits.h"
#include "wire/prefetch.h"

namespace reckon {

enum class Fate : uint8_t { kInFlight, kDelivered, kLost };

class Acks {
 public:
  /// A client may be silent for a second while 128 snapshots arrive, so the usual 32 would not do.
  static constexpr int64_t kWindow = 256;

  /// About the most that leave together, and so may be shuffled on any link.
  static constexpr int64_t kMostLatePackets = 16;

  struct Header {
    int64_t sequence = 0;
    std::optional<int64_t> ack;
    std::optional<Duration> held;
    uint32_t span = 0;
    /// Bit n: packet `ack - n` arrived.
    std::bitset<kWindow> arrived;
  };

  void write(BitWriter& bits, Time now);
  [[nodiscard]] Header read(BitReader& bits) const;
  /// A packet that was overtaken counts as lost. Everything is sent again until acknowledged, so nothing above this
  /// layer has to put old news in order.
  [[nodiscard]] bool is_stale(const Header& header) const { return header.sequence <= newest_received_; }
  /// It is stale by only a few packets, and no copy of it has been counted.
  [[nodiscard]] bool is_just_late(const Header& header) const {
    const int64_t age = newest_received_ - header.sequence;
    return header.sequence > counted_after_ && age > 0 && age <= kMostLatePackets && !received_[age];
  }
  /// Counts such a packet as received after all. It may have been reported as lost, which does no harm.
  void accept_late(int64_t sequence) {
    received_.set(newest_received_ - sequence);
    --lost_inbound_;
  }
  /// Returns a round-trip time if this header gave a new one.
  std::optional<Duration> accept(const Header& header, Time now);

  /// Carries on another's numbering. What that one had in flight is never judged lost, and never timed.
  static Acks continuing(int64_t last_sent, int64_t newest_received, const RttEstimate& rtt);

  /// Ahead of write().
  void prefetch() const { reckon::prefetch(&sent_at_[(last_sent_ + 1) % kWindow], 1); }
  [[nodiscard]] Fate fate(int64_t sequence) const;
  [[nodiscard]] int64_t last_sent() const { return last_sent_; }
  /// The fate of every packet up to this one is known.
  [[nodiscard]] int64_t resolved_through() const { return resolved_through_; }
  /// How many of our packets were lost, and how many of the peer's.
  [[nodiscard]] int64_t lost_outbound() const { return lost_outbound_; }
  [[nodiscard]] int64_t lost_inbound() const { return lost_inbound_; }
  /// The last of ours that is known to be lost, or zero.
  [[nodiscard]] int64_t newest_lost() const { return newest_lost_; }
  [[nodiscard]] int64_t newest_received() const { return newest_received_; }
  [[nodiscard]] Time newest_received_at() const { return newest_received_at_; }
  [[nodiscard]] const RttEstimate& rtt() const { return rtt_; }

 private:
  /// Each packet is acknowledged in this many of ours.
  static constexpr size_t kRedundancy = 4;

  void resolve(const Header& header);

  int64_t newest_received_ = 0;
  /// Nothing is known of the packets up to this one.
  int64_t counted_after_ = 0;
  Time newest_received_at_;
  std::bitset<kWindow> received_;
  std::array<int64_t, kRedundancy> earlier_acks_{};
  int64_t lost_inbound_ = 0;

  int64_t last_sent_ = 0;
  int64_t resolved_through_ = 0;
  int64_t lost_outbound_ = 0;
  int64_t newest_lost_ = 0;
  RttEstimate rtt_;
  std::bitset<kWindow> delivered_;
  std::array<Time, kWindow> sent_at_{};
};

}  // namespace reckon
