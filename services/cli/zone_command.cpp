#include "cli/flags.h"
#include "common/failure.h"
#include "common/log.h"
#include "common/system.h"
#include "lab/units.h"
#include "zone/zone_server.h"

namespace reckon {
namespace {

struct ZoneFlags {
  std::string key_file;
  TargetFlags matchmaker;
  std::string udp = "127.0.0.1:7410";
  std::string metrics = "127.0.0.1:7410";
  std::string advertise;
  std::string record;
};

int run_zone(const ServerGame& game, const ZoneFlags& flags) {
  const std::atomic<bool>& stop = watch_for_stop();
  ZoneServer::Options options{.keys = KeyRing::load(flags.key_file),
                              .matchmaker = target_for(flags.matchmaker),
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

}  // namespace

void add_zone_command(Subcommand program, const ServerGame& game) {
  Subcommand command = program.add("zone", "Run the zones that the matchmaker leases to this server",
                                   "--key-file root.key --matchmaker 127.0.0.1:7400");
  auto& flags = command.keep<ZoneFlags>();
  command.option("--key-file", "FILE", flags.key_file, "From `reckon keygen`").required();
  add_target_flags(command, flags.matchmaker);
  command.address("--udp", flags.udp, "For players");
  command.address("--metrics", flags.metrics, "For /metrics, /healthz and /readyz");
  command.option("--advertise", "ADDRS", flags.advertise,
                 "Where players reach --udp, if not there; commas part several");
  command.option("--record", "FOLDER", flags.record, "Record each zone there, for `reckon replay`");
  command.runs([&] { return run_zone(game, flags); });
}

}  // namespace reckon
