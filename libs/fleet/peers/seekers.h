#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>

#include "reckon/ids.h"
#include "wire/time.h"

namespace reckon {

/// The players of other servers who have come to look for their zones. They show that a silent server is not just cut
/// off from the rest of the fleet.
class Seekers {
 public:
  /// A client whose address changes has found its own server again by then.
  static constexpr Duration kLeastSilence = 1200ms;

  void note(PlayerId player, const std::string& server, Time now) {
    if (latest_.size() < kMaxPlayers || latest_.contains(player)) latest_[player] = {server, now};
  }
  void forget_old(Time now) {
    std::erase_if(latest_, [&](const auto& seeker) { return now - seeker.second.asked > kMemory; });
  }
  [[nodiscard]] uint32_t count_for(const std::string& server) const {
    return std::ranges::count(latest_, server, [](const auto& seeker) -> const auto& { return seeker.second.server; });
  }

 private:
  static constexpr size_t kMaxPlayers = 1 << 16;
  static constexpr Duration kMemory = 500ms;

  struct Seeker {
    std::string server;
    Time asked;
  };

  std::unordered_map<PlayerId, Seeker> latest_;
};

}  // namespace reckon
