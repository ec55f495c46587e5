// `reckon admin loadtest`.
#include <fmt/format.h>

#include "cli/commands/admin_session.h"
#include "cli/status_line.h"
#include "matchmaker/load_tests.h"
#include "os/failure.h"
#include "os/files.h"
#include "os/system.h"
#include "placement/api_values.h"
#include "reports/bot_figures.h"
#include "reports/report.h"

namespace reckon {
namespace {

struct LoadTestFlags {
  BotFlags bots;
  bool tracks = false;
  Duration duration{};
  Duration ramp{};
  Duration max_tick_p99{};
  Duration max_rtt_p99{};
  int max_drops = 0;
  std::string report;
  bool detach = false;
  std::string id;
};

v1::LoadTestPlan plan_for(const ServerGame& game, const LoadTestFlags& flags) {
  value_or_throw(Casting::named(game, flags.bots.behaviours), "--behaviour");
  v1::LoadTestPlan plan;
  plan.set_bots(flags.bots.bots);
  *plan.mutable_duration() = to_message(flags.duration);
  *plan.mutable_ramp() = to_message(flags.ramp);
  plan.set_link(flags.bots.link);
  for (const std::string& name : flags.bots.behaviours) plan.add_behaviours(name);
  plan.set_tracks(flags.tracks);
  plan.set_seed(flags.bots.seed);
  if (flags.max_tick_p99 > 0s) *plan.mutable_max_tick_p99() = to_message(flags.max_tick_p99);
  if (flags.max_rtt_p99 > 0s) *plan.mutable_max_rtt_p99() = to_message(flags.max_rtt_p99);
  plan.set_max_drops(flags.max_drops);
  return plan;
}

std::string load_test_progress(const v1::LoadTest& test) {
  const v1::BotFigures& figures = test.figures();
  const uint32_t playing = figures.connected() - figures.disconnects();
  if (test.state() == v1::LOAD_TEST_STATE_JOINING) return fmt::format("joining: {} of {} in", playing, figures.bots());
  return fmt::format("{:4.0f} s | {} of {} playing | RTT p99 {:.0f} ms | tick p99 {:.2f} ms | busiest worker {:.0f}%",
                     figures.duration_s(), playing, figures.bots(), test.rtt_p99_ms(), test.tick_p99_ms(),
                     100 * test.worker_busy());
}

nlohmann::ordered_json load_test_report(const v1::LoadTest& test, const RunResult& result) {
  nlohmann::ordered_json report = to_report(result);
  report["tick_ms"] = {{"p50", rounded(test.tick_p50_ms())}, {"p99", rounded(test.tick_p99_ms())}};
  report["drops"] = test.drops();
  report["drop_causes"] = std::map<std::string, uint32_t>(test.drop_causes().begin(), test.drop_causes().end());
  report["load_test"] = test.id();
  report["workers"] = test.workers();
  report["worker_busy"] = rounded(test.worker_busy());
  report["passed"] = test.state() == v1::LOAD_TEST_STATE_PASSED;
  report["breaches"] = std::vector<std::string>(test.breaches().begin(), test.breaches().end());
  return report;
}

std::string load_test_summary(const v1::LoadTest& test, const RunResult& result) {
  std::string text = to_summary(result);
  text += fmt::format("tick          p50 {:.2f} ms, p99 {:.2f} ms, over all zone servers\n", test.tick_p50_ms(),
                      test.tick_p99_ms());
  text += fmt::format("workers       {}, the busiest {:.0f}% busy\n", test.workers(), 100 * test.worker_busy());
  for (const auto& [cause, count] : test.drop_causes())
    text += fmt::format("lost          {} {}\n", count, for_terminal(cause));
  if (test.worker_busy() > 0.9)
    text += "A worker was the bottleneck, so these figures understate the fleet. Add workers.\n";
  return text;
}

v1::LoadTest stop_load_test(AdminSession& session, const std::string& id) {
  v1::StopLoadTestRequest request;
  request.set_id(id);
  return session.call<v1::StopLoadTestResponse>(request).load_test();
}

/// Follows it to its end, and reports. A signal stops a test that this command `owns`, and otherwise only the watching.
int follow_load_test(AdminSession& session, const std::string& id, std::optional<OutputFile>& report_file, bool owns) {
  v1::WatchLoadTestRequest request;
  request.set_id(id);
  v1::WatchLoadTestResponse latest;
  const auto watch = [&](const std::atomic<bool>& stop) {
    StatusLine line(stderr);
    session.watch(request, latest, stop, [&] {
      request.set_id(latest.load_test().id());
      if (!load_tests::is_over(latest.load_test())) line.show(load_test_progress(latest.load_test()));
      return true;
    });
  };
  watch(watch_for_stop());
  if (!load_tests::is_over(latest.load_test())) {
    if (!owns) throw Failure("the load test is still running");
    stop_load_test(session, id);
    watch(std::atomic(false));
  }

  const v1::LoadTest& test = latest.load_test();
  RunResult result;
  merge(result, test.figures());
  const nlohmann::ordered_json report = load_test_report(test, result);
  fmt::print("{}", session.json() ? report.dump(-1, ' ', true) + "\n" : load_test_summary(test, result));
  std::fflush(stdout);
  if (report_file) {
    report_file->write(report.dump(2) + "\n");
    report_file->commit();
  }
  if (test.state() == v1::LOAD_TEST_STATE_PASSED) return 0;
  throw Failure(for_terminal(fmt::format("the load test failed: {}", fmt::join(test.breaches(), "; "))));
}

void add_plan_flags(Subcommand& start, LoadTestFlags& flags) {
  start.integer("--bots", flags.bots.bots, {1, 10'000'000}, "How many bots, in all").required();
  start.time("--duration", flags.duration, {1ms, 24h}, "How long to play once all are in, like 5m").required();
  start.time("--ramp", flags.ramp, {0s, 24h}, "Spread the joins over this long");
  add_behaviour_flags(start, flags.bots);
  start.flag("--follow-tracks", flags.tracks, "Follow the --tracks that the workers have");
  start.time("--max-tick-p99", flags.max_tick_p99, {1us, 24h}, "Fail if the zone servers' ticks take longer");
  start.time("--max-rtt-p99", flags.max_rtt_p99, {1us, 24h}, "Fail if the bots' round trips take longer");
  start.integer("--max-drops", flags.max_drops, {0, 10'000'000}, "Fail if more bots are dropped or never get in")
      .show_default();
  start.flag("--detach", flags.detach, "Print its id, and do not wait for it");
}

}  // namespace

void add_load_test_commands(Subcommand admin, const AdminFlags& admin_flags, const ServerGame& game) {
  Subcommand group = admin.add("loadtest", "Run bots across the swarm workers", "start --bots 5000 --duration 5m");
  auto& flags = group.keep<LoadTestFlags>();
  using Report = std::optional<OutputFile>;
  const auto runs = [&](Subcommand& command, const std::function<int(AdminSession&, Report&)>& run) {
    command.option("--report", "FILE", flags.report, "Write the figures as JSON");
    command.runs([&admin_flags, &flags, run] {
      if (flags.detach && !flags.report.empty())
        throw UsageError("--report: with --detach, give it to `loadtest watch`");
      AdminSession session(admin_flags);
      Report report;
      if (!flags.report.empty()) report.emplace(flags.report);
      return run(session, report);
    });
  };

  Subcommand start =
      group.add("start", "Start a load test, follow it, and report", "--bots 5000 --duration 5m --max-tick-p99 10ms");
  add_plan_flags(start, flags);
  runs(start, [&](AdminSession& session, Report& report) {
    v1::StartLoadTestRequest request;
    *request.mutable_plan() = plan_for(game, flags);
    watch_for_stop();
    const auto started = session.call<v1::StartLoadTestResponse>(request);
    if (!flags.detach) return follow_load_test(session, started.load_test().id(), report, true);
    session.print(started, started.load_test().id() + "\n");
    return 0;
  });

  Subcommand watch = group.add("watch", "Follow a load test to its end, and report", "--report report.json");
  watch.option("--id", "ID", flags.id, "By default, the latest");
  runs(watch,
       [&](AdminSession& session, Report& report) { return follow_load_test(session, flags.id, report, false); });

  Subcommand stop = group.add("stop", "End the running load test, and report", "--json");
  runs(stop, [](AdminSession& session, Report& report) {
    return follow_load_test(session, stop_load_test(session, "").id(), report, false);
  });

  group.add("workers", "List the swarm workers", "--json").runs([&] {
    AdminSession session(admin_flags);
    const auto listed = session.call<v1::ListWorkersResponse>(v1::ListWorkersRequest());
    std::vector<TextRow> rows = {{"WORKER", "BOTS", "TRACKS"}};
    for (const v1::Worker& worker : listed.workers()) {
      rows.push_back(
          {worker.id(), fmt::format("{}/{}", worker.bots(), worker.max_bots()), worker.has_tracks() ? "yes" : "no"});
    }
    session.print(listed, to_columns(rows));
    return 0;
  });
}

}  // namespace reckon
