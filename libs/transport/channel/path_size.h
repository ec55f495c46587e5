#pragma once

#include <cstddef>
#include <cstdint>

#include "transport/channel/acks.h"
#include "transport/packet.h"

namespace reckon {

/// The largest datagram that gets to a peer. It starts at the size of the handshake, which came the other way, and
/// watches one large datagram at a time: a larger one that arrives raises it, and a run of losses lowers it.
class PathSize {
 public:
  /// What every IPv4 path carries.
  static constexpr size_t kSmallestBytes = 548;

  /// Before each tick's datagrams.
  void update(const Acks& acks, Time now) {
    if (watched_ != 0) judge(acks, now);
  }
  [[nodiscard]] size_t limit() const { return limit_; }
  /// Now and then more than limit(), for a datagram whose loss costs little.
  [[nodiscard]] size_t trial_limit(Time now) const {
    if (watched_ != 0 || now < next_trial_) return limit_;
    return limit_ < kRequestBytes ? kRequestBytes : kMaxDatagramBytes;
  }
  /// Of the packet numbered `acks.last_sent()`.
  void sent(size_t datagram_bytes, const Acks& acks, Time now) {
    if (watched_ != 0 || datagram_bytes <= kSmallestBytes) return;
    watched_ = acks.last_sent();
    watched_bytes_ = static_cast<uint16_t>(datagram_bytes);
    watched_at_ = now;
  }

 private:
  void judge(const Acks& acks, Time now);
  void note_loss(bool overdue, Time now);

  int64_t watched_ = 0;
  Time watched_at_;
  Time next_trial_;
  uint16_t limit_ = kRequestBytes;
  uint16_t watched_bytes_ = 0;
  /// Of those within the limit: how many were lost since one as large arrived, and the smallest of them.
  uint16_t lost_bytes_ = 0;
  uint8_t losses_ = 0;
  uint8_t failed_trials_ = 0;
};

}  // namespace reckon
