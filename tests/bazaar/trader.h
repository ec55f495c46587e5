#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bazaar/game.h"

namespace bazaar {

/// Runs about the middle of the world, and gives, drops, takes, hits and talks at random.
class Trader : public reckon::Behaviour {
 public:
  reckon::Input think(reckon::BotSenses& bot) override;
  void on_receive(reckon::BotSenses& bot, const reckon::Message& message) override;

  /// Otherwise it only runs about.
  bool is_trading = true;
  /// Its lines are the numbers from 1.
  int lines_said = 0;
  /// By speaker.
  std::map<EntityId, std::multiset<std::string>> lines_heard;

 private:
  void trade(reckon::BotSenses& bot);

  Vec3 goal_;
  /// Every player that it has seen, so that it gives to some that are far away.
  std::vector<EntityId> known_;
};

}  // namespace bazaar
