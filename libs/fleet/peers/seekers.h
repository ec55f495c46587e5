#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "fleet/peers/directory.h"
#include "reckon/ids.h"

namespace reckon {

/// The players of other servers who have come to look for their zones. They show that a silent server is not just cut
/// off from the rest of the fleet.
class Seekers {
 public:
  explicit Seekers(Directory& directory) : directory_(directory) {}

  /// Its zone has been silent for this long.
  void note(PlayerId player, ZoneId zone, Duration silence, Time now);
  void forget_old(Time now);
  /// After an answer from the matchmaker. `is_missing(server)` says whether one has still not been heard of.
  void review(const std::function<bool(const std::string&)>& is_missing, Time now);
  [[nodiscard]] uint32_t count_for(const std::string& server) const;

  /// Told of each, however short its silence.
  std::function<void(ZoneId, PlayerId)> on_seeker;

 private:
  struct Seeker {
    ZoneId zone{};
    Time until;
  };

  Directory& directory_;
  std::unordered_map<PlayerId, Seeker> latest_;
};

}  // namespace reckon
