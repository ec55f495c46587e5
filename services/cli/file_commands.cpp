// The subcommands that read a file, print, and end.
#include <fmt/format.h>

#include "authority/replay.h"
#include "cli/commands.h"
#include "common/config_file.h"
#include "common/failure.h"
#include "common/files.h"
#include "common/keys.h"
#include "common/system.h"

namespace reckon {
namespace {

struct KeygenFlags {
  std::string role;
  std::string key_file;
};

int run_keygen(const KeygenFlags& flags) {
  if (!flags.role.empty() && flags.key_file.empty())
    throw UsageError("--role cuts down a key file: give it with --key-file");
  const KeyRing keys =
      flags.role.empty() ? KeyRing::generate(system_entropy()) : KeyRing::load(flags.key_file).for_role(flags.role);
  fmt::print("{}", keys.to_text());
  if (std::fflush(stdout) != 0) throw Failure("cannot write the keys: " + last_system_error());
  return 0;
}

int run_check_config(const ServerGame& game, const std::string& path) {
  fmt::print("{}", to_toml(ConfigFile::load(path).model(game.definition)->settings()));
  return 0;
}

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

void add_file_commands(Subcommand program, const ServerGame& game) {
  Subcommand keygen = program.add("keygen", "Print a new key file", "> root.key");
  auto& flags = keygen.keep<KeygenFlags>();
  keygen.option("--role", "ROLE", flags.role, "Print only what matchmaker, zone, backend, swarm or admin needs");
  keygen.option("--key-file", "FILE", flags.key_file, "The root key file that --role cuts down");
  keygen.runs([&] { return run_keygen(flags); });

  auto& path = program.keep<std::string>();
  Subcommand check =
      program.add("check-config", "Check a settings file, and print the settings in effect", "reckon.toml");
  check.argument("file", path, "Settings (TOML)");
  check.runs([&] { return run_check_config(game, path); });

  Subcommand replay = program.add("replay", "Run a recording again, and check every tick", "zone.rec");
  replay.argument("file", path, "From `lab --record` or `zone --record`");
  replay.runs([&] { return run_replay(game, path); });
}

}  // namespace reckon
