#pragma once

#include "fleet/hosting/host_services.h"
#include "fleet/peers/directory.h"

namespace reckon {

class Handoffs;
class Zone;

/// Keeps one zone's clients supplied with resume tokens, and connected to the servers that they may be about to go to.
class TokenSupply {
 public:
  TokenSupply(Zone& zone, uint64_t epoch, const Handoffs& handoffs, const HostServices& host)
      : zone_(zone), epoch_(epoch), handoffs_(handoffs), host_(host) {}

  /// The server that the whole zone is moving to, or empty.
  void set_destination(std::string server) { destination_ = std::move(server); }
  [[nodiscard]] const std::string& destination() const { return destination_; }
  /// Clients stay connected to it, so that they can follow a failover at once.
  void set_standby(std::string server) {
    standby_ = std::move(server);
    next_check_ = next_full_check_ = {};
  }
  /// After a tick.
  void update(Time now);

 private:
  Zone& zone_;
  uint64_t epoch_;
  const Handoffs& handoffs_;
  const HostServices& host_;
  std::string destination_;
  std::string standby_;
  /// The standby and the destination that the clients were last supplied for.
  std::pair<ServerKey, std::string> supplied_for_;
  uint32_t errands_version_ = 0;
  Time next_check_;
  Time next_full_check_;
  std::vector<const ServerInfo*> wanted_;
};

}  // namespace reckon
