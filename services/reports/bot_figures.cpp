#include "reports/bot_figures.h"

namespace reckon {
namespace {

constexpr double kLongestRunSeconds = 1e8;

v1::Spread to_spread(const Distribution& distribution) {
  const Distribution::Parts parts = distribution.parts();
  v1::Spread spread;
  for (const auto& [bucket, count] : parts.counts) {
    spread.add_buckets(bucket);
    spread.add_counts(count);
  }
  spread.set_sum(parts.sum);
  spread.set_min(parts.min);
  spread.set_max(parts.max);
  return spread;
}

void add_spread(Distribution& total, const v1::Spread& spread) {
  Distribution::Parts parts{{}, spread.sum(), spread.min(), spread.max()};
  for (int i = 0; i < std::min(spread.buckets_size(), spread.counts_size()); ++i) {
    parts.counts.emplace_back(spread.buckets(i), spread.counts(i));
  }
  total.merge(parts);
}

Duration length_of(double seconds) { return from_seconds(seconds > 0 ? std::min(seconds, kLongestRunSeconds) : 0); }

}  // namespace

v1::BotFigures to_message(const RunResult& result) {
  const Measurements& measured = result.measured;
  v1::BotFigures figures;
  figures.set_bots(result.bots);
  figures.set_connected(result.connected);
  figures.set_disconnects(result.disconnects);
  figures.set_duration_s(to_seconds(result.duration));
  figures.set_up_packets(measured.up_packets);
  figures.set_up_bytes(measured.up_bytes);
  figures.set_down_packets(measured.down_packets);
  figures.set_down_bytes(measured.down_bytes);
  figures.set_corrections(measured.corrections);
  figures.set_commands_confirmed(measured.commands_confirmed);
  figures.set_commands_taken_back(measured.commands_taken_back);
  figures.set_zone_changes(measured.zone_changes);
  figures.set_moves(measured.moves);
  figures.set_recoveries(measured.recoveries);
  figures.set_largest_correction_m(measured.largest_correction_m);
  figures.set_longest_gap_ms(to_milliseconds(measured.longest_gap));
  *figures.mutable_rtt_ms() = to_spread(measured.rtt_ms);
  *figures.mutable_input_lead_ms() = to_spread(measured.input_lead_ms);
  *figures.mutable_in_view() = to_spread(measured.in_view);
  *figures.mutable_track_error_m() = to_spread(measured.track_error_m);
  *figures.mutable_bot_acceleration_mps2() = to_spread(measured.bot_acceleration_mps2);
  *figures.mutable_track_acceleration_mps2() = to_spread(measured.track_acceleration_mps2);
  return figures;
}

void merge(RunResult& total, const v1::BotFigures& figures) {
  // The mean over the bots, so that rates for each bot and second come out right.
  const double bot_seconds = to_seconds(total.duration) * total.connected + figures.duration_s() * figures.connected();
  total.bots += static_cast<int>(figures.bots());
  total.connected += static_cast<int>(figures.connected());
  total.disconnects += static_cast<int>(figures.disconnects());
  total.duration = length_of(bot_seconds / std::max(total.connected, 1));

  Measurements& measured = total.measured;
  measured.up_packets += figures.up_packets();
  measured.up_bytes += figures.up_bytes();
  measured.down_packets += figures.down_packets();
  measured.down_bytes += figures.down_bytes();
  measured.corrections += figures.corrections();
  measured.commands_confirmed += figures.commands_confirmed();
  measured.commands_taken_back += figures.commands_taken_back();
  measured.zone_changes += figures.zone_changes();
  measured.moves += figures.moves();
  measured.recoveries += figures.recoveries();
  measured.largest_correction_m = std::max(measured.largest_correction_m, figures.largest_correction_m());
  measured.longest_gap = std::max(measured.longest_gap, length_of(figures.longest_gap_ms() / 1000));
  add_spread(measured.rtt_ms, figures.rtt_ms());
  add_spread(measured.input_lead_ms, figures.input_lead_ms());
  add_spread(measured.in_view, figures.in_view());
  add_spread(measured.track_error_m, figures.track_error_m());
  add_spread(measured.bot_acceleration_mps2, figures.bot_acceleration_mps2());
  add_spread(measured.track_acceleration_mps2, figures.track_acceleration_mps2());
}

}  // namespace reckon
