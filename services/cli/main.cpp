// The command line. This is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "common/failure.h"
#include "common/log.h"

namespace reckon {
namespace {

/// A subcommand whose every flag also has an environment variable: `--key-file` has RECKON_KEY_FILE.
class Subcommand {
 public:
  Subcommand(CLI::App& parent, const std::string& name, const std::string& purpose, const std::string& example)
      : app_(parent.add_subcommand(name, purpose)) {
    app_->footer("Example:\n  reckon " + name + " " + example);
  }

  CLI::Option* option(const std::string& flag, const std::string& type, auto& value, const std::string& help) {
    return app_->add_option(flag, value, help)->type_name(type)->envname(variable_for(flag));
  }
  CLI::Option* address(const std::string& flag, std::string& value, const std::string& help) {
    return option(flag, "ADDR", value, help)->capture_default_str();
  }
  void flag(const std::string& name, bool& value, const std::string& help) {
    app_->add_flag(name, value, help)->envname(variable_for(name));
  }
  void file_argument(std::string& value, const std::string& help) { app_->add_option("file", value, help)->required(); }
  void runs(int& status, const std::function<int()>& run) {
    app_->callback([&status, run] { status = run(); });
  }

 private:
  static std::string variable_for(const std::string& flag) {
    std::string name = "RECKON";
    for (const char c : flag.substr(1)) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
    return name;
  }

  CLI::App* app_;
};

CLI::Option* add_bot_flags(Subcommand& command, BotFlags& flags, int least) {
  CLI::Option* bots = command.option("--bots", "N", flags.bots, "How many bots")->check(CLI::Range(least, kMaxBots));
  CLI::Option* tracks = command.option("--tracks", "FILE", flags.tracks, "Recorded play for the bots to follow (CSV)");
  command.option("--behaviour", "NAMES", flags.behaviours, "wander, straight, strafe, idle, or the game's own")
      ->delimiter(',')
      ->excludes(tracks);
  command.option("--link", "LINK", flags.link, "A modelled link, like rtt=100ms,jitter=10ms,loss=5%");
  command.option("--seed", "N", flags.seed, "Seeds the bots and their links")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
  return bots;
}

class CommandLine {
 public:
  CommandLine() : app_("Reckon: authoritative game servers that hide lag.", "reckon") {
    app_.set_version_flag("--version", "reckon " RECKON_VERSION);
    add_up();
    add_files();
    add_matchmaker();
    add_zone();
    add_swarm();
    add_lab();
  }

  int run(int argc, char** argv) {
    try {
      app_.require_subcommand(0, 1);
      app_.parse(argc, argv);
      if (app_.get_subcommands().empty()) throw UsageError("name a subcommand; `reckon --help` lists them");
      return status_;
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    } catch (const CLI::ParseError& error) {
      // A misspelt flag is the cause of a missing one, so it is named first.
      const std::vector<std::string> unknown = app_.remaining(true);
      throw UsageError(unknown.empty() ? error.what() : "not expected: " + unknown.front());
    }
  }

 private:
  void add_up() {
    Subcommand up(app_, "up", "Run a matchmaker, two zone servers and bots", "--bots 200 --behaviour fight");
    up.option("--config", "FILE", up_.config, "Settings (TOML)");
    add_bot_flags(up, up_.bots, 0)->capture_default_str();
    up.option("--bind", "HOST", up_.bind, "Where players may join from")->capture_default_str();
    up.runs(status_, [this] { return run_up(game_, up_); });
  }

  void add_files() {
    Subcommand keygen(app_, "keygen", "Print a new key file", "> root.key");
    keygen.option("--role", "ROLE", keygen_.role, "Print only what matchmaker, zone, backend, swarm or admin needs");
    keygen.option("--key-file", "FILE", keygen_.key_file, "The root key file that --role cuts down");
    keygen.runs(status_, [this] { return run_keygen(keygen_); });

    Subcommand check(app_, "check-config", "Check a settings file, and print the settings in effect", "reckon.toml");
    check.file_argument(path_, "Settings (TOML)");
    check.runs(status_, [this] { return run_check_config(game_, path_); });

    Subcommand replay(app_, "replay", "Run a recording again, and check every tick", "zone.rec");
    replay.file_argument(path_, "From `lab --record` or `zone --record`");
    replay.runs(status_, [this] { return run_replay(game_, path_); });
  }

  void add_matchmaker() {
    MatchmakerFlags& flags = matchmaker_;
    Subcommand command(app_, "matchmaker", "Seat players, and lease zones to zone servers",
                       "--key-file root.key --web 127.0.0.1:7401");
    command.option("--key-file", "FILE", flags.key_file, "From `reckon keygen`")->required();
    command.address("--grpc", flags.grpc, "For backends and zone servers");
    command.address("--metrics", flags.metrics, "For /metrics, /healthz and /readyz");
    command.address("--web", flags.web, "For POST /v1/join; off unless given");
    command.option("--config", "FILE", flags.config, "Settings (TOML)");
    command.option("--store", "STORE", flags.store, "memory, or redis://HOST:PORT for several replicas")
        ->capture_default_str();
    command.flag("--allow-anonymous", flags.allow_anonymous, "Let anyone join, even off loopback");
    command.runs(status_, [this] { return run_matchmaker(game_, matchmaker_); });
  }

  void add_zone() {
    ZoneFlags& flags = zone_;
    Subcommand command(app_, "zone", "Run the zones that the matchmaker leases to this server",
                       "--key-file root.key --matchmaker 127.0.0.1:7400");
    command.option("--key-file", "FILE", flags.key_file, "From `reckon keygen`")->required();
    command.address("--matchmaker", flags.matchmaker, "The matchmaker's --grpc");
    command.address("--udp", flags.udp, "For players");
    command.address("--metrics", flags.metrics, "For /metrics, /healthz and /readyz");
    command.option("--advertise", "ADDRS", flags.advertise,
                   "Where players reach --udp, if not there; commas part several");
    command.option("--record", "FOLDER", flags.record, "Record each zone there, for `reckon replay`");
    command.runs(status_, [this] { return run_zone(game_, zone_); });
  }

  void add_swarm() {
    SwarmFlags& flags = swarm_;
    Subcommand command(app_, "swarm", "Play bots against a running fleet", "--bots 500 --duration 1m --link rtt=100ms");
    command.address("--matchmaker", flags.matchmaker, "The matchmaker's --grpc");
    command.option("--key-file", "FILE", flags.key_file, "Needed unless the matchmaker allows anonymous joins");
    add_bot_flags(command, flags.bots, 1)->required();
    command.option("--duration", "TIME", flags.duration, "How long to play once all are in, like 20s")->required();
    command.option("--ramp", "TIME", flags.ramp, "Spread the joins over this long");
    command.option("--report", "FILE", flags.report, "Write the figures as JSON");
    command.address("--metrics", flags.metrics, "For /metrics; off unless given");
    command.runs(status_, [this] { return run_swarm(game_, swarm_); });
  }

  void add_lab() {
    LabFlags& flags = lab_;
    Subcommand command(app_, "lab", "Measure a zone and its clients on virtual time",
                       "--bots 50 --duration 1m --link rtt=100ms,loss=2% --compare fixed,paper,bounded");
    add_bot_flags(command, flags.bots, 1)->required();
    command.option("--duration", "TIME", flags.duration, "How long to measure once all are in, like 20s")->required();
    command.option("--warm-up", "TIME", flags.warm_up, "Play this long before measuring");
    command.option("--config", "FILE", flags.config, "Settings (TOML)");
    command.option("--set", "KEY=VALUE", flags.set, "Change one setting, like send.k=10");
    command.option("--compare", "POLICIES", flags.compare, "A run for each of fixed, paper and bounded")
        ->delimiter(',');
    command.option("--sweep", "KEY=A,B,C", flags.sweeps, "A run for each value of a setting, or of link.KEY");
    command.flag("--paper-error", flags.paper_error,
                 "Also measure each run against a fixed-rate one that does not presume");
    command.option("--without", "PARTS", flags.without, "Switch off reconciliation or interpolation")->delimiter(',');
    command.option("--report", "FILE", flags.report, "Write the figures as JSON");
    command.option("--trace", "FILE", flags.trace, "Write a row for each bot and tick, as CSV");
    command.option("--plots", "FOLDER", flags.plots, "Draw packets.svg and paths.svg there");
    command.option("--record", "FILE", flags.record, "Record the zone, for `reckon replay`");
    command.runs(status_, [this] { return run_lab(game_, lab_); });
  }

  const ServerGame game_ = server_game();
  CLI::App app_;
  int status_ = 0;
  std::string path_;
  UpFlags up_;
  KeygenFlags keygen_;
  MatchmakerFlags matchmaker_;
  ZoneFlags zone_;
  SwarmFlags swarm_;
  LabFlags lab_;
};

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  int status = 0;
  std::string complaint;
  try {
    status = reckon::CommandLine().run(argc, argv);
  } catch (const std::exception& error) {
    status = dynamic_cast<const reckon::UsageError*>(&error) != nullptr ? 2 : 1;
    complaint = error.what();
  }
  reckon::log::finish();
  if (!complaint.empty()) std::fprintf(stderr, "reckon: %s\n", complaint.c_str());
  return status;
}
