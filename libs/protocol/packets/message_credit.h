#pragma once

#include <algorithm>
#include <cstdint>

namespace reckon {

/// How much of the game's messages a client may send: a small share of what another can be sent, since rules may pass
/// on those of many. An honest client counts it too, and refuses at once, so that nothing waits behind messages that
/// the zone is not yet reading.
class MessageCredit {
 public:
  static constexpr int64_t kBytesPerTick = 160;
  static constexpr int64_t kBurstBytes = 20 * 1024;

  /// One message may overdraw it.
  [[nodiscard]] bool may_send() const { return used_ < kBurstBytes; }
  /// The zone allows for that, and for packets that come bunched.
  [[nodiscard]] bool may_read() const { return used_ < kBurstBytes + 18 * 1024; }
  void spend(int64_t bytes) { used_ += bytes; }
  void tick() { used_ = std::max<int64_t>(used_ - kBytesPerTick, 0); }
  [[nodiscard]] int64_t used() const { return used_; }

 private:
  int64_t used_ = 0;
};

}  // namespace reckon
