#pragma once

#include "authority/phase_timer.h"
#include "transport/rejection.h"
#include "wire/histogram.h"

namespace reckon {

// Send intervals gather at whole ticks, so these bounds lie between those of 30 Hz.
inline constexpr auto kSendIntervalBounds =
    std::to_array({0.01, 0.025, 0.04, 0.055, 0.08, 0.115, 0.15, 0.215, 0.315, 0.515, 0.75, 1.05, 1.5, 3.0});
// No step is above a quarter from 20 to 300 ms, so a quantile read from them is close.
inline constexpr auto kRttBounds =
    std::to_array({0.001, 0.005, 0.01, 0.015, 0.02, 0.025, 0.03, 0.035, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09,
                   0.1,   0.11,  0.12, 0.135, 0.15, 0.175, 0.2,  0.225, 0.25, 0.3,  0.4,  0.5,  1.0,  2.0});
inline constexpr auto kErrorBounds = std::to_array({0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0, 2.0, 5.0});
inline constexpr auto kTickBounds =
    std::to_array({0.0001, 0.00025, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.004, 0.006, 0.008, 0.01,
                   0.0125, 0.015,   0.0175, 0.02,  0.025,  0.03,  0.035, 0.05,  0.1,   0.25});
inline constexpr auto kWaitBounds = std::to_array({0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 1.0, 2.0});

inline constexpr auto kPauseBounds =
    std::to_array({0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0});

enum class Departure : uint8_t {
  kLeft,
  kTimedOut,
  kReplaced,
  kIncompatible,
  kFlooding,
  kBacklog,
  kFull,
  kZoneClosed,
  kKicked,
  kMatchOver
};
inline constexpr auto kDepartureNames =
    std::to_array<std::string_view>({"left", "timed_out", "replaced", "incompatible", "flooding", "backlog", "full",
                                     "zone_closed", "kicked", "match_over"});

/// What all the zones of one server have counted since it started. Times are in seconds.
struct ZoneStats {
  Histogram send_interval{kSendIntervalBounds};
  Histogram rtt{kRttBounds};
  Histogram presumption_error{kErrorBounds};
  Histogram tick_duration{kTickBounds};
  /// For each snapshot, the longest that one of its records had waited for room.
  Histogram record_wait{kWaitBounds};
  double longest_record_wait = 0;
  /// How long a moved zone stood still; how late a player's first tick over a border was; and how long each client that
  /// came back after a crash had heard nothing.
  Histogram migration_pause{kPauseBounds};
  Histogram handoff_pause{kPauseBounds};
  Histogram failover_pause{kPauseBounds};
  PhaseTimer::Seconds phase_seconds{};
  Tally<Rejection, kRejectionNames.size()> rejected{};
  Tally<Departure, kDepartureNames.size()> departures{};
  uint64_t packets_in = 0;
  uint64_t packets_out = 0;
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;
  uint64_t snapshots_lost = 0;
  uint64_t input_packets_lost = 0;
  uint64_t tick_overruns = 0;
  uint64_t ticks_skipped = 0;
  uint64_t rewrites_refused = 0;
  uint64_t commands_run = 0;
  uint64_t commands_dropped = 0;
  uint64_t zones_sent = 0;
  uint64_t zones_received = 0;
  uint64_t moves_aborted = 0;
  uint64_t failovers = 0;
  /// Of players.
  uint64_t handoffs_in = 0;
  uint64_t handoffs_out = 0;
  uint64_t resumes = 0;
  uint64_t checkpoints_saved = 0;
  uint64_t checkpoints_refused = 0;
};

}  // namespace reckon
