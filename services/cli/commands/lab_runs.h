#pragma once

#include "cli/flags.h"
#include "config/config_file.h"
#include "lab/experiment.h"

namespace reckon {

struct LabFlags {
  BotFlags bots;
  Duration duration{};
  Duration warm_up{};
  std::string config;
  std::vector<std::string> set;
  std::vector<std::string> compare;
  std::vector<std::string> sweeps;
  bool paper_error = false;
  std::vector<std::string> without;
  bool bytes = false;
  std::string report;
  std::string trace;
  std::string plots;
  std::string record;
};

/// One row of the lab's table.
struct LabRun {
  /// Runs with the same series differ only in one swept value, and are joined by a line in the plot.
  std::string series;
  std::string variation;
  std::shared_ptr<const Model> model;
  LinkConfig link;

  RunResult result;
  double longest_wait_s = 0;
  /// The mean distance from where the paper's baseline has each player.
  std::optional<double> paper_error_m;

  [[nodiscard]] std::string name() const { return variation.empty() ? series : series + " " + variation; }
};

/// Every run that `--compare` and `--sweep` ask for, checked but not yet made. Or a UsageError.
std::vector<LabRun> plan_runs(const ServerGame& game, const LabFlags& flags);
/// The same run at a fixed 20 Hz, with a zone that holds the last position.
LabRun paper_baseline(const ServerGame& game, const LabRun& run);

}  // namespace reckon
