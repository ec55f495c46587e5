#pragma once

#include "client/bits_down.h"
#include "lab/figures/distribution.h"
#include "wire/time.h"

namespace reckon {

/// What all the bots of a run have seen, from when it began to count.
struct Measurements {
  uint64_t up_packets = 0;
  uint64_t up_bytes = 0;
  uint64_t down_packets = 0;
  uint64_t down_bytes = 0;
  uint64_t corrections = 0;
  uint64_t commands_confirmed = 0;
  uint64_t commands_taken_back = 0;
  /// Borders crossed; other changes of server or connection that lost nothing; and returns after a crash.
  uint64_t zone_changes = 0;
  uint64_t moves = 0;
  uint64_t recoveries = 0;
  double largest_correction_m = 0;
  Duration longest_gap{};
  Distribution rtt_ms;
  Distribution input_lead_ms;
  Distribution in_view;

  // Of bots that follow a recording.
  Distribution track_error_m;
  Distribution bot_acceleration_mps2;
  Distribution track_acceleration_mps2;

  // Only the lab sees both ends.
  Distribution position_error_m;
  Distribution speed_mps;
  Distribution view_error_m;
  Distribution view_delay_ms;
  BitsDown bits_down;
};

struct RunResult {
  /// The usual rate that savings are counted against.
  static constexpr double kBaselineHz = 20;

  int bots = 0;
  int connected = 0;
  int disconnects = 0;
  Duration duration{};
  Measurements measured;
  /// Bots whose session the game ended, by its rules or with the match. They are not among the disconnects.
  int finished = 0;

  [[nodiscard]] double per_bot_second(uint64_t total) const {
    return connected == 0 || duration <= Duration::zero()
               ? 0
               : static_cast<double>(total) / connected / to_seconds(duration);
  }
  [[nodiscard]] double saved() const { return 1 - per_bot_second(measured.up_packets) / kBaselineHz; }
  [[nodiscard]] double corrections_per_min() const { return 60 * per_bot_second(measured.corrections); }
  [[nodiscard]] bool passed() const { return connected == bots && disconnects == 0; }
};

}  // namespace reckon
