#include <fmt/format.h>

#include "authority/history/replay.h"
#include "cli/commands.h"
#include "cli/commands/admin_session.h"
#include "os/failure.h"
#include "os/files.h"

namespace reckon {
namespace {

std::string fault_text(const recording::Fault& fault) {
  return for_terminal(fmt::format("{} in tick {}{}: {}", kHookNames[static_cast<size_t>(fault.hook)], fault.tick.count,
                                  fault.player.empty() ? "" : ", for " + fault.player, fault.message));
}

int run_replay(const ServerGame& game, const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw UsageError("cannot read " + path + ": " + last_system_error());
  std::optional<recording::Fault> recorded;
  const auto announce = [&](const recording::Fault& fault) {
    recorded = fault;
    fmt::print("Replaying up to a fault of {}\n", fault_text(fault));
    std::fflush(stdout);
  };
  const Result<ReplayOutcome> outcome =
      replay(game, [&](MutableBytes bytes) { return std::fread(bytes.data(), 1, bytes.size(), file.get()); }, announce);
  if (!outcome) throw Failure(path + ": " + outcome.error().message);

  const std::optional<recording::Fault>& thrown = outcome->thrown;
  const bool threw_there = recorded && thrown && thrown->tick == recorded->tick && thrown->player == recorded->player;
  if (threw_there || outcome->ending == ReplayOutcome::Ending::kFaulted)
    throw Failure(path + ": the rules threw from " + fault_text(*thrown));
  if (recorded) {
    if (outcome->ending != ReplayOutcome::Ending::kComplete)
      throw Failure(fmt::format("{}: it is cut short, damaged or no longer fits the rules after tick {}", path,
                                outcome->last_tick.count));
    fmt::print("It does not happen in this build.\n");
    return 0;
  }
  if (outcome->ending == ReplayOutcome::Ending::kDiverged) {
    throw Failure(
        fmt::format("{}: tick {} is the first that differs, after {} that match: state hash {:016x}, recorded {:016x}",
                    path, outcome->last_tick.count, outcome->ticks, outcome->state_hash, outcome->recorded_hash));
  }
  fmt::print("{} ticks match the recording, up to tick {} with state hash {:016x}.\n", outcome->ticks,
             outcome->last_tick.count, outcome->state_hash);
  if (outcome->ending == ReplayOutcome::Ending::kCutShort) fmt::print("The file is cut short there.\n");
  if (outcome->ending == ReplayOutcome::Ending::kDamaged) {
    throw Failure(fmt::format("{}: it is damaged after tick {}", path, outcome->last_tick.count));
  }
  return 0;
}

}  // namespace

void add_replay_command(Subcommand program, const ServerGame& game) {
  Subcommand command = program.add("replay", "Run a recording again, and check every tick", "zone.rec");
  auto& path = command.keep<std::string>();
  command.argument("file", path, "From `lab --record`, `zone --record` or `admin fault --save`", "FILE");
  command.runs([&] { return run_replay(game, path); });
}

}  // namespace reckon
