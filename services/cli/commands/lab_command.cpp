#include <fmt/format.h>

#include <filesystem>

#include "cli/commands/lab_output.h"
#include "cli/flags.h"
#include "os/failure.h"
#include "os/files.h"
#include "reports/report.h"
#include "text/text.h"
#include "transport/sodium_cipher.h"
#include "zone/zone_log.h"

namespace reckon {
namespace {

constexpr Duration kPlottedPath = 4s;
constexpr double kMaxPaperSamples = 1e8;

class FileSink final : public RecordingSink {
 public:
  explicit FileSink(OutputFile& file) : file_(file) {}
  void append(Bytes bytes) override { file_.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}); }

 private:
  OutputFile& file_;
};

ClientOptions options_without(const std::vector<std::string>& parts) {
  ClientOptions options;
  for (const std::string& part : parts) {
    if (part != "reconciliation" && part != "interpolation") {
      throw UsageError("--without: " + quote(part) + " is not reconciliation or interpolation");
    }
    (part == "reconciliation" ? options.reconciliation : options.interpolation) = false;
  }
  return options;
}

class Lab {
 public:
  Lab(const ServerGame& game, const LabFlags& flags)
      : game_(game),
        flags_(flags),
        runs_(plan_runs(game, flags)),
        casting_(casting_for(game, flags.bots)),
        options_(options_without(flags.without)) {
    if (runs_.size() > 1 && !(flags.trace.empty() && flags.record.empty())) {
      throw UsageError("--trace and --record are of one run, and this is " + std::to_string(runs_.size()));
    }
    if (flags.paper_error && to_seconds(flags_.duration) * 128 * flags.bots.bots > kMaxPaperSamples) {
      throw UsageError("--paper-error keeps a whole run in memory: use fewer bots, or a shorter one");
    }
    if (!flags.report.empty()) report_.emplace(flags.report);
    if (!flags.trace.empty()) trace_.emplace(flags.trace).write(kTraceHeader);
    if (!flags.record.empty()) record_.emplace(flags.record);
    if (!flags.plots.empty()) {
      std::error_code reported_below;
      std::filesystem::create_directories(flags.plots, reported_below);
      packets_plot_.emplace(flags.plots + "/packets.svg");
      paths_plot_.emplace(flags.plots + "/paths.svg");
      bytes_plot_.emplace(flags.plots + "/bytes.svg");
    }
  }

  int run() {
    for (LabRun& run : runs_) make(run);
    if (runs_.size() == 1) fmt::print("{}\n", to_summary(runs_.front().result));
    fmt::print("{}", to_table(runs_));
    if (flags_.bytes) fmt::print("{}", to_bytes_tables(runs_));
    std::fflush(stdout);
    if (report_)
      report_->write(flags_.compare.empty() && flags_.sweeps.empty() ? to_json(runs_.front()) : to_json(runs_));
    if (packets_plot_) packets_plot_->write(plot_packets(runs_).to_svg());
    if (paths_plot_) paths_plot_->write(plot_paths(runs_.back(), path_).to_svg());
    if (bytes_plot_) bytes_plot_->write(plot_bytes(runs_).to_svg());
    for (std::optional<OutputFile>* file : {&report_, &trace_, &record_, &packets_plot_, &paths_plot_, &bytes_plot_}) {
      if (*file) (*file)->commit();
    }
    for (const LabRun& run : runs_) {
      const RunResult& result = run.result;
      if (result.passed()) continue;
      throw Failure(fmt::format("{}: {} of {} bots got in, and {} were dropped", run.name(), result.connected,
                                result.bots, result.disconnects));
    }
    return 0;
  }

 private:
  void play(LabRun& run, std::unique_ptr<RecordingSink> recording, std::function<void(const TraceRow&)> on_row) {
    Experiment experiment(
        game_, sodium_cipher(),
        {run.model, flags_.bots.bots, casting_, run.link, options_, flags_.bots.seed, logging_callbacks()},
        std::move(recording));
    experiment.on_row = std::move(on_row);
    experiment.admit_bots();
    experiment.network().run_for(flags_.warm_up);
    run.result = experiment.measure(flags_.duration);
    const ZoneStats& stats = experiment.network().host().stats();
    if (std::ranges::any_of(stats.rule_faults, std::identity()))
      throw Failure("the game's rules threw, as the log above says");
    run.longest_wait_s = stats.longest_record_wait;
  }

  void make(LabRun& run) {
    // One seed gives the bots the same paths under any policy, so two runs can be compared tick by tick.
    std::vector<std::optional<Vec3>> baseline;
    const auto place_of = [&](const TraceRow& row) { return row.tick * flags_.bots.bots + row.bot; };
    if (flags_.paper_error) {
      LabRun fixed = paper_baseline(game_, run);
      play(fixed, nullptr, [&](const TraceRow& row) {
        baseline.resize(std::max(baseline.size(), place_of(row) + 1));
        baseline[place_of(row)] = row.zone.position;
      });
    }

    Distribution from_baseline;
    path_.clear();
    play(run, record_ ? std::make_unique<FileSink>(*record_) : nullptr, [&](const TraceRow& row) {
      if (trace_) trace_->write(to_trace_line(row));
      if (row.bot == 0 && row.tick < run.model->rate().ticks(kPlottedPath)) path_.push_back(row);
      if (place_of(row) < baseline.size() && baseline[place_of(row)]) {
        from_baseline.add(distance(*baseline[place_of(row)], row.zone.position));
      }
    });
    if (flags_.paper_error) run.paper_error_m = from_baseline.mean();
  }

  const ServerGame& game_;
  const LabFlags& flags_;
  std::vector<LabRun> runs_;
  Casting casting_;
  ClientOptions options_;
  std::vector<TraceRow> path_;
  std::optional<OutputFile> report_;
  std::optional<OutputFile> trace_;
  std::optional<OutputFile> record_;
  std::optional<OutputFile> packets_plot_;
  std::optional<OutputFile> paths_plot_;
  std::optional<OutputFile> bytes_plot_;
};

}  // namespace

void add_lab_command(Subcommand program, const ServerGame& game) {
  Subcommand command =
      program.add("lab", "Measure a zone and its clients on virtual time",
                  "--bots 50 --duration 1m --link rtt=100ms,loss=2% --compare fixed,paper,bounded\n"
                  "--bots 50 --duration 1m --bytes --plots plots\n"
                  "--bots 50 --duration 1m --tracks tracks.csv --sweep link.loss=0%,2%,5% --report report.json");
  auto& flags = command.keep<LabFlags>();
  add_bot_flags(command, flags.bots, 1).required();
  command.time("--duration", flags.duration, {1ms, 24h}, "How long to measure once all are in, like 20s").required();
  command.time("--warm-up", flags.warm_up, {0s, 24h}, "Play this long before measuring");
  command.option("--config", "FILE", flags.config, "Settings (TOML)");
  command.option("--set", "KEY=VALUE", flags.set, "Change one setting, like send.k=10");
  command.option("--compare", "fixed|paper|bounded", flags.compare, "A run for each of these send policies").list();
  command.option("--sweep", "KEY=A,B,C", flags.sweeps, "A run for each value of a setting, or of link.KEY");
  command.flag("--paper-error", flags.paper_error,
               "Also measure each run against a fixed-rate one that does not presume");
  command.option("--without", "reconciliation|interpolation", flags.without, "Switch off these parts of the client")
      .list();
  command.flag("--bytes", flags.bytes, "Also print the bytes down by kind, field, part and message type");
  command.option("--report", "FILE", flags.report, "Write the figures as JSON");
  command.option("--trace", "FILE", flags.trace, "Write a row for each bot and tick, as CSV");
  command.option("--plots", "FOLDER", flags.plots, "Draw packets.svg, paths.svg and bytes.svg there");
  command.option("--record", "FILE", flags.record, "Record the zone, for `replay`");
  command.runs([&] { return Lab(game, flags).run(); });
}

}  // namespace reckon
