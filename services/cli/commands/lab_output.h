// What the lab prints and writes.
#pragma once

#include "cli/commands/lab_runs.h"
#include "lab/figures/bar_chart.h"
#include "lab/figures/plot.h"

namespace reckon {

inline constexpr std::string_view kTraceHeader =
    "tick,bot,client_x,client_y,client_yaw_deg,zone_x,zone_y,zone_yaw_deg,sent\n";
std::string to_trace_line(const TraceRow& row);

std::string to_table(const std::vector<LabRun>& runs);
/// One for each run, each after an empty line.
std::string to_bytes_tables(const std::vector<LabRun>& runs);
std::string to_json(const LabRun& run);
/// `{"runs": [...]}`.
std::string to_json(const std::vector<LabRun>& runs);

Plot plot_packets(const std::vector<LabRun>& runs);
/// `rows` are one bot's.
Plot plot_paths(const LabRun& run, const std::vector<TraceRow>& rows);
BarChart plot_bytes(const std::vector<LabRun>& runs);

}  // namespace reckon
