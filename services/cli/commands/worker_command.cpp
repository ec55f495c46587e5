#include "cli/flags.h"
#include "os/log.h"
#include "os/system.h"
#include "swarm/worker.h"

namespace reckon {
namespace {

struct WorkerFlags {
  TargetFlags matchmaker;
  std::string key_file;
  std::string metrics = "127.0.0.1:7420";
  int max_bots = 2000;
  std::string tracks;
};

int run_worker(const ServerGame& game, const WorkerFlags& flags) {
  const std::atomic<bool>& stop = watch_for_stop();
  const KeyRing keys = KeyRing::load(flags.key_file);
  Worker::Options options{.matchmaker = target_for(flags.matchmaker),
                          .worker_key = keys.first(KeyUse::kWorker),
                          .max_bots = flags.max_bots,
                          .metrics = address_flag("--metrics", flags.metrics)};
  options.matchmaker.key = keys.first(KeyUse::kBackend);
  options.matchmaker.subject = "swarm";
  if (!flags.tracks.empty()) options.tracks = casting_for(game, {.tracks = flags.tracks});
  Worker(game, std::move(options)).run(stop);
  log::info("stopping");
  return 0;
}

}  // namespace

void add_worker_command(Subcommand program, const ServerGame& game) {
  Subcommand command = program.add("worker", "Run bots for the load tests of `admin loadtest`",
                                   "--key-file swarm.key --matchmaker 127.0.0.1:7400");
  auto& flags = command.keep<WorkerFlags>();
  add_target_flags(command, flags.matchmaker);
  command.option("--key-file", "FILE", flags.key_file, "It holds the worker and backend keys").required();
  add_metrics_flag(command, flags.metrics);
  command.integer("--max-bots", flags.max_bots, {1, kMaxBots}, "The most that it will run").show_default();
  command.option("--tracks", "FILE", flags.tracks, "Recorded play, for load tests that ask for it (CSV)");
  command.runs([&] { return run_worker(game, flags); });
}

}  // namespace reckon
