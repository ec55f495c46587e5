#include "bench/zone_server.h"

#include <fmt/format.h>

#include <csignal>
#include <filesystem>
#include <list>
#include <nlohmann/json.hpp>
#include <thread>

#include "config/config_file.h"
#include "os/failure.h"
#include "os/files.h"
#include "os/quick_cipher.h"
#include "os/system.h"
#include "support/heap/counting_heap.h"
#include "support/programs/process.h"
#include "support/programs/real_fleet.h"
#include "support/scene.h"

namespace reckon::bench {
namespace {

using testing::Process;
using Metrics = std::map<std::string, double>;

constexpr Duration kWarmUp = 4s;
constexpr const char* kLink = "rtt=100ms";
/// The floor's traffic is fixed, so that its figure means the same from one version of Reckon to the next.
constexpr size_t kFloorInputBytes = 24;
constexpr size_t kFloorSnapshotBytes = 300;
/// A packet's prefix, sequence and tag, which ENet does without.
constexpr size_t kSealingBytes = 3 + kTagBytes;

SettingValues settings_for(const Scenario& scenario) {
  const double size_m = scenario.crowd ? 35 : std::round(375 * std::sqrt(scenario.players / 1000.0));
  SettingValues settings = scenario.settings;
  settings.insert({{"world.size_m", std::array{size_m, size_m}},
                   {"world.tick_rate_hz", static_cast<double>(scenario.hz)},
                   {"world.zone_capacity", static_cast<double>(scenario.players)}});
  return settings;
}

/// Of a histogram's growth between two scrapes.
Histogram histogram_of(const Metrics& growth, const std::string& name, std::span<const double> bounds) {
  const std::string prefix = name + "_bucket{le=\"";
  std::map<double, double> cumulative;
  for (const auto& [key, value] : growth) {
    if (key.starts_with(prefix)) cumulative[std::stod(key.substr(prefix.size()))] = value;
  }
  std::vector<uint64_t> counts;
  counts.reserve(cumulative.size());
  double below = 0;
  for (const auto& [bound, count] : cumulative)
    counts.push_back(static_cast<uint64_t>(count - std::exchange(below, count)));
  Histogram histogram(bounds);
  histogram.merge(counts, 0);
  return histogram;
}

ProcessFigures figures_of(const Metrics& before, const Metrics& after, double seconds, int servers) {
  Metrics growth = after;
  for (auto& [name, value] : growth) value -= before.contains(name) ? before.at(name) : 0;
  const auto by_direction = [&](const char* name, const char* way) {
    return growth.at(fmt::format("{}{{direction=\"{}\"}}", name, way));
  };
  const double ticks = growth.at("reckon_tick_duration_seconds_count") / servers;
  const double player_ticks = ticks * after.at("reckon_players");
  const double snapshots = by_direction("reckon_packets_total", "out");
  const double inputs = by_direction("reckon_packets_total", "in");
  ProcessFigures figures{
      .cpu_us = growth.at("process_cpu_seconds_total") * 1e6 / player_ticks,
      .journal_bytes = growth.at("reckon_journal_bytes_total") / player_ticks,
      .players = static_cast<int>(after.at("reckon_players")),
      .ticks_per_s = ticks / seconds,
      .tick_p99_ms = histogram_of(growth, "reckon_tick_duration_seconds", kTickBounds).quantile(0.99) * 1000,
      .overruns = growth.at("reckon_tick_overruns_total"),
      .busy = growth.at("process_cpu_seconds_total") / seconds,
      .resident_mb = after.at("process_resident_memory_bytes") / 1e6,
      .overload_level = static_cast<int>(after.at("reckon_overload_level")),
      .input_share = inputs / player_ticks,
      .input_bytes = by_direction("reckon_packet_bytes_total", "in") / inputs,
      .snapshot_bytes = by_direction("reckon_packet_bytes_total", "out") / snapshots,
      .bytes_down =
          (by_direction("reckon_packet_bytes_total", "out") - growth.at("reckon_journal_bytes_total")) / player_ticks,
      .packets_down = snapshots / player_ticks,
      .longest_wait_ms = histogram_of(growth, "reckon_snapshot_wait_seconds", kWaitBounds).quantile(1) * 1000};
  for (size_t i = 0; i < kPhaseNames.size(); ++i) {
    figures.phase_us[i] =
        growth.at(fmt::format("reckon_tick_phase_seconds_total{{phase=\"{}\"}}", kPhaseNames[i])) * 1e6 / player_ticks;
  }
  return figures;
}

}  // namespace

ProcessFigures measure_process(const Scenario& scenario) {
  const testing::Scratch scratch;
  const auto command = [&](const std::vector<std::string>& arguments) {
    std::vector<std::string> words = testing::reckon(arguments);
    if (!scenario.program.empty())
      words.front() = std::filesystem::path(words.front()).replace_filename(scenario.program);
    return words;
  };
  const std::string config =
      scenario.config.empty() ? scratch.write("config", to_toml(settings_for(scenario))) : scenario.config;
  Process keygen(command({"keygen"}));
  keygen.wait();
  const std::string keys = scratch.write("keys", keygen.out());
  const std::string any = "127.0.0.1:0";
  const Process matchmaker(
      command({"matchmaker", "--key-file", keys, "--grpc", any, "--metrics", any, "--config", config}), {},
      kClientCore);
  const std::string grpc = matchmaker.logged("grpc");
  std::vector<std::string> zone_command =
      command({"zone", "--key-file", keys, "--matchmaker", grpc, "--udp", any, "--metrics", any});
  const std::map<std::string, std::string>& environment = scenario.coin_arena;
  if (!environment.empty())
    zone_command.front() = std::filesystem::path(zone_command.front()).replace_filename("coin_arena");
  std::list<Process> servers;
  for (int i = 0; i < scenario.servers; ++i) servers.emplace_back(zone_command, environment, kServerCore);
  const Process& zone = servers.front();
  const auto scrape_all = [&] {
    Metrics sums;
    for (const Process& server : servers) {
      for (const auto& [name, value] : testing::scrape(server.logged("metrics"))) sums[name] += value;
    }
    return sums;
  };
  std::optional<Process> swarm;
  if (scenario.players > 0) {
    swarm.emplace(command({"swarm", "--matchmaker", grpc, "--bots", std::to_string(scenario.players), "--key-file",
                           keys, "--duration", "1h", "--link", scenario.link, "--report", scratch.path("report")}),
                  std::map<std::string, std::string>{{"RECKON_TRACKS", scenario.tracks},
                                                     {"RECKON_BEHAVIOUR", scenario.behaviour},
                                                     {"RECKON_QUEUE", scenario.queue}},
                  kClientCore);
    if (!testing::eventually([&] { return swarm->err().find("playing") != std::string::npos; }))
      throw Failure("the swarm did not get in: " + swarm->err());
  } else if (!testing::eventually([&] { return zone.err().find("zone opened") != std::string::npos; })) {
    throw Failure("no zone opened: " + zone.err());
  }

  std::optional<Process> standby;
  if (scenario.has_standby) standby.emplace(zone_command, environment, kClientCore);
  const auto standby_seconds = [&] { return standby ? testing::metric_of(*standby, "process_cpu_seconds_total") : 0; };
  std::this_thread::sleep_for(environment.contains("CRATES") ? 2 * kWarmUp : kWarmUp);
  const Metrics before = scrape_all();
  const double standby_before = standby_seconds();
  const Time start = system_clock().now();
  std::this_thread::sleep_for(scenario.duration);
  const Metrics after = scrape_all();
  ProcessFigures figures = figures_of(before, after, to_seconds(system_clock().now() - start), scenario.servers);
  figures.standby_cpu_us = figures.cpu_us * (standby_seconds() - standby_before) /
                           (after.at("process_cpu_seconds_total") - before.at("process_cpu_seconds_total"));
  figures.standby_busy = (standby_seconds() - standby_before) / to_seconds(system_clock().now() - start);
  if (!swarm) return figures;
  swarm->stop(SIGINT);
  const auto report = nlohmann::json::parse(testing::read_file(scratch.path("report")));
  figures.swarm_busy = report["swarm"]["busy"];
  // No server counts a player that is crossing a border just then.
  figures.players = report["connected"].get<int>() - report["disconnects"].get<int>();
  return figures;
}

Traffic same_traffic(const Scenario& scenario, const ProcessFigures& zone) {
  return {scenario.players,
          scenario.hz,
          scenario.duration,
          static_cast<size_t>(zone.input_bytes) - kSealingBytes,
          static_cast<size_t>(zone.bytes_down) - kSealingBytes,
          zone.input_share};
}

Traffic floors_traffic(const Scenario& scenario) {
  return {scenario.players, scenario.hz, scenario.duration, kFloorInputBytes, kFloorSnapshotBytes};
}

Experiment::Plan plan_for(const Scenario& scenario, const ServerGame& game, std::string_view link) {
  Casting casting = scenario.tracks.empty()
                        ? *Casting::named(game, {})
                        : Casting::following(value_or_throw(
                              parse_tracks(read_text_or_throw(scenario.tracks, kMaxTableFileBytes)), scenario.tracks));
  return {*Model::create(game.definition, settings_for(scenario)), scenario.players, std::move(casting),
          testing::link(link)};
}

CoreFigures measure_core(const Scenario& scenario) {
  const ServerGame game = server_game();
  Experiment lab(game, quick_cipher(), plan_for(scenario, game, kLink));
  testing::HeapCount& heap = testing::heap_count() = {};
  Duration spent{};
  lab.network().around_server = [&](bool inside) {
    heap.counting = inside;
    spent += inside ? -cpu_time() : cpu_time();
  };
  lab.admit_bots();
  lab.network().run_for(kWarmUp);
  spent = {};
  const RunResult result = lab.measure(scenario.duration);
  return {to_seconds(spent) * 1e6 / (to_seconds(scenario.duration) * scenario.hz * scenario.players),
          static_cast<double>(heap.live_bytes) / 1000 / scenario.players, result.measured.in_view.mean()};
}

}  // namespace reckon::bench
