#pragma once

#include "protocol/model/config.h"
#include "transport/channel/acks.h"

namespace reckon {

/// How many bytes one client may be sent. It backs off when a queue grows on the link or much is lost, and creeps up
/// again when not. A little random loss is no sign of a full link, and changes nothing.
class SendBudget {
 public:
  /// Smaller datagrams would be mostly header.
  static constexpr size_t kSmallestDatagram = 120;

  SendBudget(const Config& config, Time now);

  /// Call once a tick.
  void refill(const Acks& acks, Time now) { refill(acks, now, tick_seconds_); }
  /// For a caller with a period of its own.
  void refill(const Acks& acks, Time now, double seconds);
  /// The size of the datagram that may go now, up to `most`; zero while it must wait.
  [[nodiscard]] size_t allowance(size_t most) const {
    return credit_ < kSmallestDatagram ? 0 : std::min(static_cast<size_t>(credit_), most);
  }
  void spend(size_t datagram_bytes);

  /// It is being held below the configured limit, and would have used more.
  [[nodiscard]] bool throttled() const { return throttled_; }

 private:
  void review(const Acks& acks, Time now);

  double max_bytes_per_s_;
  double bytes_per_s_;
  double tick_seconds_;
  double credit_;
  bool throttled_ = false;

  Time reviewed_at_;
  double spent_ = 0;
  int64_t resolved_ = 0;
  int64_t lost_ = 0;
  Duration least_rtt_ = Duration::max();
  Duration previous_rtt_ = Duration::max();
};

}  // namespace reckon
