// The subcommands that read a file, print, and end.
#include <fmt/format.h>

#include "authority/replay.h"
#include "cli/flags.h"
#include "common/config_file.h"
#include "common/credentials.h"
#include "common/failure.h"
#include "common/files.h"
#include "common/keys.h"
#include "common/system.h"
#include "lab/units.h"
#include "placement/player_name.h"

namespace reckon {
namespace {

struct KeygenFlags {
  std::string role;
  std::string key_file;
  std::string rotate;
};

struct CredentialFlags {
  std::string key_file;
  std::string role;
  std::string subject;
  std::string lifetime = "10m";
  std::string audience = kAudience;
};

int run_keygen(const KeygenFlags& flags) {
  const bool derived = !flags.role.empty() || !flags.rotate.empty();
  if (derived && flags.key_file.empty())
    throw UsageError("--role and --rotate work on a key file: give it with --key-file");
  KeyRing keys = derived ? KeyRing::load(flags.key_file) : KeyRing::generate(system_entropy());
  if (!flags.rotate.empty()) keys = keys.rotated(flags.rotate, system_entropy());
  if (!flags.role.empty()) keys = keys.for_role(flags.role);
  fmt::print("{}", keys.to_text());
  if (std::fflush(stdout) != 0) throw Failure("cannot write the keys: " + last_system_error());
  return 0;
}

int run_credential(const CredentialFlags& flags) {
  const std::map<std::string, KeyUse> uses = {{"backend", KeyUse::kBackend},
                                              {"admin", KeyUse::kAdmin},
                                              {"player", KeyUse::kPlayer},
                                              {"zone", KeyUse::kFleet},
                                              {"worker", KeyUse::kWorker}};
  const auto use = uses.find(flags.role);
  if (use == uses.end())
    throw UsageError("--role: " + quote(flags.role) + " is not backend, admin, player, zone or worker");
  const std::string subject = flags.subject.empty() && use->second != KeyUse::kPlayer ? flags.role : flags.subject;
  if (const auto refusal = check_player_name("--subject", subject)) throw UsageError(refusal->message);
  fmt::print("{}\n", make_credential(KeyRing::load(flags.key_file).first(use->second), subject,
                                     length_flag("--lifetime", flags.lifetime), flags.audience));
  return 0;
}

int run_check_config(const ServerGame& game, const std::string& path) {
  const ConfigFile config = ConfigFile::load(path);
  const std::shared_ptr<const Model> model = config.model(game.definition);
  SettingValues settings = model->settings();
  for (const auto& [name, queue] : config.queues(*model))
    settings.insert(queue.in_effect.begin(), queue.in_effect.end());
  fmt::print("{}", to_toml(settings));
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
  keygen.option("--key-file", "FILE", flags.key_file, "The root key file that --role or --rotate works on");
  keygen.option("--rotate", "STEP", flags.rotate, "Print the next file of a rotation: add, promote or retire");
  keygen.runs([&] { return run_keygen(flags); });

  Subcommand credential =
      program.add("credential", "Print a JWT, for grpcurl or curl", "--key-file root.key --role backend");
  auto& claims = credential.keep<CredentialFlags>();
  credential.option("--key-file", "FILE", claims.key_file, "It holds the role's key").required();
  credential.option("--role", "ROLE", claims.role, "backend, admin, player, zone or worker").required();
  credential.option("--subject", "NAME", claims.subject, "Whom it names; required for a player");
  credential.option("--lifetime", "TIME", claims.lifetime, "How long it is good for").show_default();
  credential.option("--audience", "NAME", claims.audience, "For a player, the matchmaker's --player-audience")
      .show_default();
  credential.runs([&] { return run_credential(claims); });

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
