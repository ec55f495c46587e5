#include "os/fleet_clock.h"

namespace reckon {

void FleetClock::follow(const std::optional<ClockOffset::Bounds>& offset, Pace pace) {
  const Time steady = steady_.now();
  start_ = offset_at(steady);
  since_ = steady;
  pace_ = pace;
  follows_ = offset.has_value();
  if (!offset) {
    goal_ = start_;
  } else if (goal_ < offset->least || goal_ > offset->most) {
    // Only on proof that it is wrong: a slow or uneven path must not move a clock that is right.
    goal_ = offset->middle();
  }
}

Time FleetClock::now() const {
  const Time steady = steady_.now();
  return steady + offset_at(steady);
}

std::optional<Time> FleetClock::followed() const {
  return follows_ ? std::optional(steady_.now() + goal_) : std::nullopt;
}

// Each round leaves a tenth of the error at most.
Time FleetClock::to_steady(Time time) const {
  Time steady = time - start_;
  for (int round = 0; round < 4; ++round) steady = time - offset_at(steady);
  return steady;
}

Duration FleetClock::offset_at(Time steady) const {
  const Duration most = std::max(steady - since_, Duration::zero()) / static_cast<int>(pace_);
  return start_ + std::clamp(goal_ - start_, -most, most);
}

}  // namespace reckon
