#pragma once

#include "arena/game.h"
#include "reckon/rules.h"

namespace arena {

/// The part of the arena that only the zone decides: hits, damage, respawns and pick-ups.
class ArenaRules : public reckon::Rules {
 public:
  explicit ArenaRules(const Arena& game) : game_(game) {}

  void on_start(reckon::ZoneAccess& zone) const override;
  reckon::State on_join(reckon::ZoneAccess& zone, const reckon::PlayerInfo& player) const override;
  void on_tick(reckon::ZoneAccess& zone) const override;
  void on_command(reckon::ZoneAccess& zone, const reckon::CommandContext& context) const override;
  void on_post(reckon::ZoneAccess& zone, const reckon::Post& post) const override;
  void on_returned(reckon::ZoneAccess& zone, const reckon::Post& post) const override;

 private:
  Vec3 free_spot(reckon::ZoneAccess& zone) const;
  void end_match_if_decided(reckon::ZoneAccess& zone) const;
  void run_timers(reckon::ZoneAccess& zone, const reckon::Entity& entity) const;
  void fly(reckon::ZoneAccess& zone, const reckon::Entity& entity) const;

  const Arena& game_;
};

}  // namespace arena
