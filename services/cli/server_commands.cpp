// The subcommands that run one server until they are told to stop.
#include "cli/flags.h"
#include "common/config_file.h"
#include "common/failure.h"
#include "common/log.h"
#include "common/system.h"
#include "lab/units.h"
#include "matchmaker/matchmaker.h"
#include "zone/zone_server.h"

namespace reckon {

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

int run_zone(const ServerGame& game, const ZoneFlags& flags) {
  const std::atomic<bool>& stop = watch_for_stop();
  ZoneServer::Options options{.keys = KeyRing::load(flags.key_file),
                              .matchmaker = MatchmakerClient::parse_replicas(flags.matchmaker),
                              .udp = address_flag("--udp", flags.udp),
                              .metrics = address_flag("--metrics", flags.metrics),
                              .record_folder = flags.record};
  for (const std::string_view address : split(flags.advertise, ',')) {
    if (!trimmed(address).empty()) options.advertised.push_back(address_flag("--advertise", trimmed(address)));
  }
  const auto server = std::make_unique<ZoneServer>(game, options);
  while (!sleep_unless(stop, 100ms)) {
    if (const auto rejection = server->link().rejection()) {
      throw Failure("the matchmaker turned this server down: " + *rejection);
    }
  }
  log::info("stopping");
  return 0;
}

}  // namespace reckon
