// How long players wait, and what they lose, when a real server is stopped, killed or hung under them. Then
// the outages of the control plane, which must lose nothing.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "bench/outages.h"
#include "support/programs/drill.h"

namespace {

using reckon::testing::Drill;

void run_drills(Drill::Plan plan, const std::string& only) {
  const auto is_chosen = [&](std::string_view name) { return name.find(only) != std::string_view::npos; };
  if (std::ranges::none_of(Drill::kEventNames, is_chosen)) return;
  fmt::print(
      "| event | store | lost | longest gap | corrections | crossings | score lost | world lost | players, zones |\n");
  for (size_t event = 0; event < Drill::kEventNames.size(); ++event) {
    if (!is_chosen(Drill::kEventNames[event])) continue;
    plan.event = static_cast<Drill::Event>(event);
    for (const bool redis : {false, true}) {
      plan.redis = redis;
      const Drill::Outcome outcome = Drill(plan).run();
      const reckon::Measurements& measured = outcome.run.measured;
      fmt::print("| {} | {} | {} | {:.0f} ms | {:.1f} a minute | {} | {} | {:.0f} ms | {}, {} |\n",
                 Drill::kEventNames[event], redis ? "Redis" : "memory",
                 outcome.run.bots - outcome.run.connected + outcome.mute, reckon::to_milliseconds(measured.longest_gap),
                 outcome.run.corrections_per_min(), measured.zone_changes, outcome.score_lost,
                 reckon::to_milliseconds(outcome.world_lost), outcome.players, outcome.zones);
      std::fflush(stdout);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Drill::Plan plan{.bots = 200};
  std::string only;
  int jobs = 3;
  CLI::App app("Break real servers under bots");
  app.add_option("--bots", plan.bots);
  app.add_option("--behaviour", plan.behaviour);
  app.add_option("--link", plan.link);
  app.add_option("--only", only, "The events and outages whose name has this in it");
  app.add_option("--jobs", jobs, "Outages to run side by side")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  // First, because it forks, and so must find no threads.
  const bool held = reckon::testing::run_outages(only, jobs);
  run_drills(plan, only);
  return held ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_drills: %s\n", error.what());
  return 1;
}
