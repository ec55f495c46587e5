#pragma once

#include <unordered_map>

#include "authority/sessions/session.h"
#include "fleet/peers/directory.h"

namespace reckon {

class Zone;

/// Mints resume tokens, and keeps each client supplied with them: for this server, in case its address changes; for the
/// standby, in case this server dies; for a few more, in case both do; and for each server that it is about to be moved
/// to.
class ResumeTokens {
 public:
  ResumeTokens(const Directory& directory, std::optional<Key> key, const Cipher& cipher, Entropy& entropy)
      : directory_(directory), key_(key), cipher_(cipher), entropy_(entropy) {}

  /// Tokens are dated by the wall clock.
  void set_time(uint64_t unix_s) { unix_s_ = unix_s; }

  [[nodiscard]] ResumeToken mint(const Admission& admission, const ServerInfo& server,
                                 const SessionConfig& config) const;
  /// Whether one may be minted for a connection that carries no session. Each buys a new connection, so the allowance
  /// is the player's.
  [[nodiscard]] bool allows_in_lobby(const Admission& admission, Time now);
  /// Up to `per_server` for this server and for the standby. Also tells the client to connect to `wanted`.
  void supply(Zone& zone, Session& session, std::span<const ServerInfo* const> wanted, Time now,
              int per_server = kResumeTokensPerServer) const;

 private:
  struct Allowance {
    TokenBucket mintings;
    Time refilled;
  };

  const Directory& directory_;
  std::optional<Key> key_;
  const Cipher& cipher_;
  Entropy& entropy_;
  uint64_t unix_s_ = 0;
  std::unordered_map<PlayerId, Allowance> lobby_;
  Time next_sweep_;
};

}  // namespace reckon
