#pragma once

#include <map>
#include <memory>

#include "reckon/ids.h"

namespace reckon {

class HostedZone;

using HostedZones = std::map<ZoneId, std::unique_ptr<HostedZone>>;

/// Null if it is not here.
inline HostedZone* find_zone(const HostedZones& zones, ZoneId id) {
  const auto found = zones.find(id);
  return found == zones.end() ? nullptr : found->second.get();
}

}  // namespace reckon
