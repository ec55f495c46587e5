// The real clock, real randomness, signals and limits.
#pragma once

#include <atomic>
#include <string>

#include "transport/crypto.h"
#include "wire/time.h"

namespace reckon {

/// Monotonic, and set to the wall clock once, when it is first read. Zones run on a FleetClock over it.
const Clock& system_clock();
/// The wall clock, which other machines agree with, and which may jump.
Time wall_time();
/// What CLOCK_MONOTONIC shows when system_clock() shows `time`.
timespec to_monotonic(Time time);

/// Any thread may draw on it.
Entropy& system_entropy();
std::string random_hex(size_t digits);

/// The start of a hash of this program's file.
const std::string& build_id();

/// A process often starts with only 1,024. Returns how many it may now have open.
size_t raise_descriptor_limit();

/// Becomes true at SIGINT or SIGTERM. A second one ends the process at once.
const std::atomic<bool>& watch_for_stop();
/// Returns whether `stop` became true.
bool sleep_unless(const std::atomic<bool>& stop, Duration duration);

}  // namespace reckon
