#include "reports/report.h"

#include <fmt/format.h>

namespace reckon {
namespace {

double acceleration_share(const Measurements& measured) {
  const double recorded = measured.track_acceleration_mps2.quantile(0.95);
  return recorded > 0 ? measured.bot_acceleration_mps2.quantile(0.95) / recorded : 1;
}

}  // namespace

double rounded(double value) { return std::stod(fmt::format("{:.6g}", value)); }

nlohmann::ordered_json to_report(const Distribution& distribution) {
  return {{"p50", rounded(distribution.quantile(0.5))}, {"p99", rounded(distribution.quantile(0.99))}};
}

nlohmann::ordered_json to_report(const RunResult& result) {
  const Measurements& measured = result.measured;
  const auto rate = [&](uint64_t total) { return rounded(result.per_bot_second(total)); };
  nlohmann::ordered_json report = {
      {"bots", result.bots},
      {"connected", result.connected},
      {"disconnects", result.disconnects},
      {"duration_s", rounded(to_seconds(result.duration))},
      {"up_packets_per_s", rate(measured.up_packets)},
      {"up_bytes_per_s", rate(measured.up_bytes)},
      {"down_packets_per_s", rate(measured.down_packets)},
      {"down_bytes_per_s", rate(measured.down_bytes)},
      {"rtt_ms", to_report(measured.rtt_ms)},
      {"corrections_per_min", rounded(result.corrections_per_min())},
      {"largest_correction_m", rounded(measured.largest_correction_m)},
      {"in_view_mean", rounded(measured.in_view.mean())},
      {"longest_gap_ms", rounded(to_milliseconds(measured.longest_gap))},
      {"input_lead_ms", to_report(measured.input_lead_ms)},
      {"zone_changes", measured.zone_changes},
      {"moves", measured.moves},
      {"recoveries", measured.recoveries},
      {"commands_per_s", rate(measured.commands_confirmed)},
      {"commands_taken_back_per_s", rate(measured.commands_taken_back)},
  };
  if (measured.track_error_m.count() > 0) {
    report["tracks"] = {{"error_p95_m", rounded(measured.track_error_m.quantile(0.95))},
                        {"acceleration_p95_share", rounded(acceleration_share(measured))}};
  }
  return report;
}

std::string to_summary(const RunResult& result) {
  const Measurements& measured = result.measured;
  std::string text = fmt::format("bots          {} of {} connected, {} dropped, over {:.1f} s\n", result.connected,
                                 result.bots, result.disconnects, to_seconds(result.duration));
  if (result.connected == 0) return text;
  text += fmt::format("up            {:.1f} packets/s and {:.0f} B/s a bot: {:.0f}% saved against 20 Hz\n",
                      result.per_bot_second(measured.up_packets), result.per_bot_second(measured.up_bytes),
                      100 * result.saved());
  text += fmt::format("down          {:.1f} packets/s and {:.0f} B/s a bot, with {:.1f} others in view\n",
                      result.per_bot_second(measured.down_packets), result.per_bot_second(measured.down_bytes),
                      measured.in_view.mean());
  text += fmt::format("RTT           p50 {:.1f} ms, p99 {:.1f} ms; inputs lead by p50 {:.0f} ms, p99 {:.0f} ms\n",
                      measured.rtt_ms.quantile(0.5), measured.rtt_ms.quantile(0.99),
                      measured.input_lead_ms.quantile(0.5), measured.input_lead_ms.quantile(0.99));
  text += fmt::format("corrections   {:.2f} a minute a bot, the largest {:.2f} m\n", result.corrections_per_min(),
                      measured.largest_correction_m);
  text += fmt::format("longest gap   {:.0f} ms between snapshots\n", to_milliseconds(measured.longest_gap));
  if (measured.zone_changes + measured.moves + measured.recoveries > 0) {
    text += fmt::format("sessions      {} crossed a border, {} were moved, {} recovered from a crash\n",
                        measured.zone_changes, measured.moves, measured.recoveries);
  }
  if (measured.commands_confirmed + measured.commands_taken_back > 0) {
    text += fmt::format("commands      {:.2f}/s a bot confirmed, {:.2f}/s taken back\n",
                        result.per_bot_second(measured.commands_confirmed),
                        result.per_bot_second(measured.commands_taken_back));
  }
  if (measured.track_error_m.count() > 0) {
    text += fmt::format("tracks        followed within {:.2f} m (p95), with {:.0f}% of their p95 acceleration\n",
                        measured.track_error_m.quantile(0.95), 100 * acceleration_share(measured));
  }
  return text;
}

}  // namespace reckon
