#pragma once

#include <deque>

#include "lab/network/link_config.h"
#include "reckon/random.h"
#include "transport/address.h"

namespace reckon {

/// One direction of a modelled link: datagrams go in, and come out later, twice, out of order or never.
class Pipe {
 public:
  Pipe(const LinkConfig& config, uint64_t seed) : config_(config), random_(seed) {}

  /// Recordings and blackouts count from here. Before it, a recording holds its first value.
  void start(Time now) { started_ = now; }
  void put(const Address& peer, Bytes datagram, Time now);

  /// Calls `take(peer, datagram, time)` for each that is due.
  void drain(Time now, auto&& take) {
    while (!queue_.empty() && queue_.front().due <= now) {
      Delayed next = std::move(queue_.front());
      queue_.pop_front();
      take(next.peer, Bytes(next.bytes), next.due);
      spare_ = std::move(next.bytes);
    }
  }

  [[nodiscard]] Time next_due() const { return queue_.empty() ? Time::max() : queue_.front().due; }

 private:
  struct Delayed {
    Time due;
    Address peer;
    std::vector<uint8_t> bytes;
  };

  bool loses(Time now);
  [[nodiscard]] Duration delay(Time now);
  void enqueue(const Address& peer, Bytes datagram, Time due);

  const LinkConfig& config_;
  Random random_;
  std::optional<Time> started_;
  Time last_due_;
  /// When the rate limit will have passed on all that it holds.
  Time busy_until_;
  bool in_burst_ = false;
  std::optional<Time> spell_ends_;
  std::deque<Delayed> queue_;
  std::vector<uint8_t> spare_;
};

}  // namespace reckon
