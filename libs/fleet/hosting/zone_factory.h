#pragma once

#include "fleet/hosting/host.h"
#include "fleet/hosting/node_callbacks.h"

namespace reckon {

/// Turns a lease, its settings and perhaps a checkpoint into a zone that is ready to move in.
class ZoneFactory {
 public:
  ZoneFactory(const GameDefinition& game, Host& host, const NodeCallbacks& callbacks)
      : game_(game), host_(host), callbacks_(callbacks) {}

  /// With an empty `description`, the settings are the checkpoint's. `saved` may be null.
  Result<std::unique_ptr<HostedZone>> prepare(const v1::Lease& lease, const std::string& description,
                                              v1::Checkpoint* saved, bool live);

 private:
  Result<std::shared_ptr<const Model>> model_for(const std::string& description, bool match);

  GameDefinition game_;
  Host& host_;
  const NodeCallbacks& callbacks_;
  /// Zones with the same settings share one.
  std::map<std::pair<std::string, bool>, std::weak_ptr<const Model>> models_;
};

}  // namespace reckon
