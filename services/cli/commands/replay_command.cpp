#include <fmt/format.h>

#include "authority/history/replay.h"
#include "cli/commands.h"
#include "os/failure.h"
#include "os/files.h"

namespace reckon {
namespace {

int run_replay(const ServerGame& game, const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw UsageError("cannot read " + path + ": " + last_system_error());
  const Result<ReplayOutcome> outcome =
      replay(game, [&](MutableBytes bytes) { return std::fread(bytes.data(), 1, bytes.size(), file.get()); });
  if (!outcome) throw Failure(path + ": " + outcome.error().message);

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
  command.argument("file", path, "From `lab --record` or `zone --record`", "FILE");
  command.runs([&] { return run_replay(game, path); });
}

}  // namespace reckon
