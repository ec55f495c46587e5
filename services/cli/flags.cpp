#include "cli/flags.h"

#include "common/failure.h"
#include "common/files.h"
#include "common/net_address.h"
#include "lab/units.h"

namespace reckon {

Subcommand::Option add_bot_flags(Subcommand& command, BotFlags& flags, int least) {
  const auto bots = command.option("--bots", "N", flags.bots, "How many bots").range(least, kMaxBots);
  const auto tracks = command.option("--tracks", "FILE", flags.tracks, "Recorded play for the bots to follow (CSV)");
  command.option("--behaviour", "NAMES", flags.behaviours, "wander, straight, strafe, idle, or the game's own")
      .list()
      .excludes(tracks);
  command.option("--link", "LINK", flags.link, "A modelled link, like rtt=100ms,jitter=10ms,loss=5%");
  command.option("--seed", "N", flags.seed, "Seeds the bots and their links").range(0, INT64_MAX);
  return bots;
}

void add_target_flags(Subcommand& command, TargetFlags& flags) {
  command.address("--matchmaker", flags.replicas, "The matchmaker's --grpc; commas part several replicas");
  command.option("--matchmaker-ca", "FILE", flags.ca, "Use TLS, and trust these certificates (PEM)");
}

MatchmakerClient::Target target_for(const TargetFlags& flags) {
  MatchmakerClient::Target target{.replicas = MatchmakerClient::parse_replicas(flags.replicas)};
  if (flags.ca.empty()) return target;
  target.trusted_certificates = read_text_or_throw(flags.ca, kMaxTableFileBytes);
  if (target.trusted_certificates.find("-----BEGIN CERTIFICATE-----") == std::string::npos) {
    throw UsageError("--matchmaker-ca: " + flags.ca + " holds no PEM certificate");
  }
  return target;
}

Address address_flag(const std::string& flag, std::string_view text) {
  return value_or_throw(resolve_address(text), flag);
}

Duration duration_flag(const std::string& flag, const std::string& text) {
  return value_or_throw(parse_duration(text), flag);
}

Duration length_flag(const std::string& flag, const std::string& text) {
  const Duration length = duration_flag(flag, text);
  if (length <= Duration::zero()) throw UsageError(flag + ": it must be longer than zero");
  return length;
}

LinkConfig link_flag(const std::string& text) {
  return value_or_throw(
      LinkConfig::parse(text, [](const std::string& path) { return read_text_file(path, kMaxTableFileBytes); }),
      "--link");
}

Casting casting_for(const ServerGame& game, const BotFlags& flags) {
  if (flags.tracks.empty()) return value_or_throw(Casting::named(game, flags.behaviours), "--behaviour");
  return Casting::following(
      value_or_throw(parse_tracks(read_text_or_throw(flags.tracks, kMaxTableFileBytes)), flags.tracks));
}

}  // namespace reckon
