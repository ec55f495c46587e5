#include <fmt/format.h>

#include "auth/credentials.h"
#include "auth/keys.h"
#include "cli/commands.h"
#include "os/failure.h"
#include "os/system.h"
#include "placement/seats/player_name.h"
#include "text/text.h"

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
  Duration lifetime = 10min;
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
  fmt::print("{}\n", make_credential(KeyRing::load(flags.key_file).first(use->second), subject, flags.lifetime,
                                     flags.audience));
  return 0;
}

}  // namespace

void add_key_commands(Subcommand program) {
  Subcommand keygen =
      program.add("keygen", "Print a new key file",
                  "> root.key\n--role zone --key-file root.key > zone.key\n--rotate add --key-file root.key > 1.key");
  auto& flags = keygen.keep<KeygenFlags>();
  keygen.option("--role", "matchmaker|zone|backend|swarm|admin", flags.role,
                "Print only the keys that this role needs");
  keygen.option("--key-file", "FILE", flags.key_file, "The root key file that --role or --rotate works on");
  keygen.option("--rotate", "add|promote|retire", flags.rotate, "Print the next file of a rotation");
  keygen.runs([&] { return run_keygen(flags); });

  Subcommand credential = program.add(
      "credential", "Print a JWT, for grpcurl or curl",
      "--key-file root.key --role backend\n--key-file backend.key --role player --subject ada --lifetime 1h");
  auto& claims = credential.keep<CredentialFlags>();
  credential.option("--key-file", "FILE", claims.key_file, "It holds the role's key").required();
  credential.option("--role", "backend|admin|player|zone|worker", claims.role, "What it may do").required();
  credential.option("--subject", "NAME", claims.subject, "Whom it names; required for a player");
  credential.time("--lifetime", claims.lifetime, {1s, 365 * 24h}, "How long it is good for").show_default();
  credential.option("--audience", "NAME", claims.audience, "For a player, the matchmaker's --player-audience")
      .show_default();
  credential.runs([&] { return run_credential(claims); });
}

}  // namespace reckon
