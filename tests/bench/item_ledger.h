#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/programs/event_follower.h"

namespace reckon::testing {

/// Outpost's backend, which knows from the events alone how many of each item there must be in all the saves.
class ItemLedger {
 public:
  /// Gives each of these players a save with plenty to trade.
  ItemLedger(MatchmakerClient& backend, std::vector<std::string> players);

  /// Once all have left. It prints what it finds.
  [[nodiscard]] bool balances() const;

 private:
  using Items = std::map<std::string, int64_t>;

  [[nodiscard]] Items saved_items() const;
  void add_waiting_items(const std::string& player, Items& items) const;

  MatchmakerClient& backend_;
  const std::vector<std::string> players_;
  EventFollower follower_{backend_};
};

}  // namespace reckon::testing
