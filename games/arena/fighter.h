#pragma once

#include "arena/game.h"
#include "reckon/bot.h"

namespace arena {

/// Circles the nearest enemy, shooting at where it is drawn. With nobody in sight, it roams and collects pick-ups.
class Fighter : public reckon::Behaviour {
 public:
  reckon::Input think(reckon::BotSenses& bot) override;

 private:
  Vec3 engage(reckon::BotSenses& bot, const reckon::DrawnEntity& enemy);

  std::optional<Vec3> waypoint_;
  Aim aim_;
  float circling_ = 1;
};

}  // namespace arena
