#include "matchmaker/fleet_time.h"

namespace reckon {

void FleetTime::measure() {
  const Time asked = steady_.now();
  const std::optional<Time> told = read_store_();
  const Time heard = steady_.now();
  if (told) offset_.with([&](ClockOffset& offset) { offset.add({asked, *told, *told, heard}); });
}

std::optional<Time> FleetTime::now(Time wall) const {
  const std::optional<Time> time = store_time();
  return time && std::chrono::abs(wall - *time) <= kMaxDisagreement ? time : std::nullopt;
}

std::optional<Time> FleetTime::store_time() const {
  const ClockOffset offset = offset_.copy();
  return offset.bounds() ? std::optional(steady_.now() + offset.bounds()->middle()) : std::nullopt;
}

}  // namespace reckon
