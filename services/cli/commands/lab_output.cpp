#include "cli/commands/lab_output.h"

#include <fmt/format.h>

#include "reports/bytes_report.h"
#include "reports/report.h"

namespace reckon {
namespace {

/// A distance as a share of what a player covers in a second.
double share_of_speed(const LabRun& run, double metres) {
  const double speed = run.result.measured.speed_mps.mean();
  return speed > 0 ? metres / speed : 0;
}

nlohmann::ordered_json report_of(const LabRun& run) {
  const Measurements& measured = run.result.measured;
  nlohmann::ordered_json report = to_report(run.result);
  report["position_error_m"] = to_report(measured.position_error_m);
  report["position_error_m"]["max"] = rounded(measured.position_error_m.max());
  report["position_error_m"]["mean"] = rounded(measured.position_error_m.mean());
  report["view_error_m"] = to_report(measured.view_error_m);
  report["view_delay_ms"] = to_report(measured.view_delay_ms);
  report["longest_update_wait_ms"] = rounded(run.longest_wait_s * 1000);
  report["speed_mean_mps"] = rounded(measured.speed_mps.mean());
  if (run.paper_error_m) report["paper_error_share"] = rounded(share_of_speed(run, *run.paper_error_m));
  report["down_bytes"] = to_report(break_down(*run.model, run.result));
  return report;
}

/// A game's names need not be UTF-8.
std::string json_file(const nlohmann::ordered_json& report) {
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_trace_line(const TraceRow& row) {
  return fmt::format("{},{},{:.4f},{:.4f},{:.2f},{:.4f},{:.4f},{:.2f},{}\n", row.tick, row.bot, row.client.position.x,
                     row.client.position.y, row.client.aim.yaw, row.zone.position.x, row.zone.position.y,
                     row.zone.aim.yaw, row.sent);
}

std::string to_table(const std::vector<LabRun>& runs) {
  size_t width = 3;
  for (const LabRun& run : runs) width = std::max(width, run.name().size());
  constexpr const char* kColumns = "{:<{}}  {:>9}  {:>5}  {:>14}  {:>11}  {:>9}  {:>10}  {:>9}  {:>7}{}\n";
  const bool paper = runs.front().paper_error_m.has_value();
  const auto row = [&](const auto&... cells) { return fmt::format(fmt::runtime(kColumns), cells...); };
  std::string table = row("run", width, "packets/s", "saved", "error p99/max", "corrections", "down", "view error",
                          "drawn", "dropped", paper ? "  paper's error" : "");
  for (const LabRun& run : runs) {
    const RunResult& result = run.result;
    const Measurements& measured = result.measured;
    table += row(
        run.name(), width, fmt::format("{:.1f}", result.per_bot_second(measured.up_packets)),
        fmt::format("{:.0f}%", std::round(100 * result.saved()) + 0.0),
        fmt::format("{:.0f} / {:.0f} cm", 100 * measured.position_error_m.quantile(0.99),
                    100 * measured.position_error_m.max()),
        fmt::format("{:.2f}/min", result.corrections_per_min()),
        fmt::format("{:.2f} kB/s", result.per_bot_second(measured.down_bytes) / 1000),
        measured.view_error_m.count() == 0 ? "-" : fmt::format("{:.1f} cm", 100 * measured.view_error_m.quantile(0.99)),
        fmt::format("-{:.0f} ms", measured.view_delay_ms.quantile(0.99)), result.disconnects,
        paper ? fmt::format("  {:>12.2f}%", 100 * share_of_speed(run, *run.paper_error_m)) : "");
  }
  return table;
}

std::string to_bytes_tables(const std::vector<LabRun>& runs) {
  std::string tables;
  for (const LabRun& run : runs) {
    const std::string heading = runs.size() == 1 ? "bytes down" : "bytes down: " + run.name();
    (tables += '\n') += to_table(break_down(*run.model, run.result), heading);
  }
  return tables;
}

std::string to_json(const LabRun& run) { return json_file(report_of(run)); }

std::string to_json(const std::vector<LabRun>& runs) {
  nlohmann::ordered_json report;
  for (const LabRun& run : runs) {
    nlohmann::ordered_json named = {{"name", run.name()}};
    named.update(report_of(run));
    report["runs"].push_back(named);
  }
  return json_file(report);
}

Plot plot_packets(const std::vector<LabRun>& runs) {
  Plot plot{"Packets against error", "packets a second, from each client", "position error, p99 (cm)"};
  for (const LabRun& run : runs) {
    if (plot.series.empty() || plot.series.back().name != run.series) plot.series.push_back({run.series});
    plot.series.back().points.push_back({run.result.per_bot_second(run.result.measured.up_packets),
                                         100 * run.result.measured.position_error_m.quantile(0.99),
                                         run.variation.substr(run.variation.find('=') + 1)});
  }
  return plot;
}

Plot plot_paths(const LabRun& run, const std::vector<TraceRow>& rows) {
  Plot plot{"One player's path: " + run.name(),
            "x (m)",
            "y (m)",
            true,
            {{"client", {}, true, false}, {"zone", {}, true, false}, {"a packet leaves", {}, false, true}}};
  for (const TraceRow& row : rows) {
    plot.series[0].points.push_back({row.client.position.x, row.client.position.y});
    plot.series[1].points.push_back({row.zone.position.x, row.zone.position.y});
    if (row.sent > 0) plot.series[2].points.push_back({row.client.position.x, row.client.position.y});
  }
  return plot;
}

BarChart plot_bytes(const std::vector<LabRun>& runs) {
  BarChart chart = empty_bytes_chart();
  for (const LabRun& run : runs) chart.sections.push_back(to_bars(break_down(*run.model, run.result), run.name()));
  return chart;
}

}  // namespace reckon
