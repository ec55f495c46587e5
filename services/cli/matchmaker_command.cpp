#include "cli/flags.h"
#include "common/config_file.h"
#include "common/log.h"
#include "common/system.h"
#include "matchmaker/matchmaker.h"

namespace reckon {
namespace {

struct MatchmakerFlags {
  std::string key_file;
  std::string grpc = "127.0.0.1:7400";
  std::string metrics = "127.0.0.1:7402";
  std::string web;
  std::string config;
  std::string store = "memory";
  bool allow_anonymous = false;
};

int run_matchmaker(const ServerGame& game, const MatchmakerFlags& flags) {
  const std::atomic<bool>& stop = watch_for_stop();
  const Matchmaker matchmaker(
      {.model = ConfigFile::load(flags.config).model(game.definition),
       .keys = KeyRing::load(flags.key_file),
       .store = flags.store,
       .grpc = address_flag("--grpc", flags.grpc),
       .metrics = address_flag("--metrics", flags.metrics),
       .web = flags.web.empty() ? std::nullopt : std::optional(address_flag("--web", flags.web)),
       .allow_anonymous = flags.allow_anonymous});
  sleep_unless(stop, Duration::max());
  log::info("stopping");
  return 0;
}

}  // namespace

void add_matchmaker_command(Subcommand program, const ServerGame& game) {
  Subcommand command = program.add("matchmaker", "Seat players, and lease zones to zone servers",
                                   "--key-file root.key --web 127.0.0.1:7401");
  auto& flags = command.keep<MatchmakerFlags>();
  command.option("--key-file", "FILE", flags.key_file, "From `reckon keygen`").required();
  command.address("--grpc", flags.grpc, "For backends and zone servers");
  command.address("--metrics", flags.metrics, "For /metrics, /healthz and /readyz");
  command.address("--web", flags.web, "For POST /v1/join; off unless given");
  command.option("--config", "FILE", flags.config, "Settings (TOML)");
  command.option("--store", "STORE", flags.store, "memory, or redis://HOST:PORT for several replicas").show_default();
  command.flag("--allow-anonymous", flags.allow_anonymous, "Let anyone join, even off loopback");
  command.runs([&] { return run_matchmaker(game, flags); });
}

}  // namespace reckon
