#pragma once

#include "authority/history/recording.h"

namespace reckon {

/// A zone's state a little while ago, and the calls on it since: what replays a fault that nobody was recording.
class RecentHistory {
 public:
  /// Beyond this, a fault comes with no recording.
  static constexpr size_t kMaxFileBytes = 16 << 20;

  /// `saved` is what the zone starts from, or null.
  RecentHistory(const ZoneState& zone, const ZoneSeed& seed, const v1::Checkpoint* saved);

  void add(Bytes event) { events_.insert(events_.end(), event.begin(), event.end()); }
  void end_state() { building_bytes_ = events_.size(); }
  [[nodiscard]] bool is_long() const;
  /// From the zone's present state.
  void restart();

  /// A recording that ends in this call. Empty if it is too long.
  [[nodiscard]] std::vector<uint8_t> to_file(const HookCall& call, const recording::Fault& fault) const;

 private:
  const ZoneState& zone_;
  ZoneSeed seed_;
  std::string state_;
  /// How many of the events only built the state that it started with.
  size_t building_bytes_ = 0;
  std::vector<uint8_t> events_;
};

}  // namespace reckon
