// The half of the game that no client gets: the rules, and a bot.
#include <reckon/server.h>

#include "ships.h"

using namespace reckon;

class ShipsRules : public Rules {
 public:
  State on_join(ZoneAccess& zone, const PlayerInfo& /*player*/) const override {
    return State::of(Ship{.position = berth(zone)});
  }

  void on_tick(ZoneAccess& zone) const override {
    zone.each(kTorpedo, [&](const Entity& entity) {
      auto torpedo = entity.state.as<Torpedo>();
      // It spends the tick of its launch in the tube, where the client that fired it first drew it.
      if (torpedo.age_s > 0) torpedo.position += torpedo.velocity * zone.world().tick_seconds;
      torpedo.age_s += zone.world().tick_seconds;
      EntityId struck = EntityId::kNone;
      zone.each_near(torpedo.position, kShipRadiusM, [&](const Entity& near) {
        if (near.kind == KindId::kPlayer && near.id != entity.owner) struck = near.id;
      });
      if (struck != EntityId::kNone) hit(zone, struck, entity.owner);
      const bool spent =
          struck != EntityId::kNone || torpedo.age_s > 2 || !zone.world().bounds.contains(torpedo.position);
      spent ? zone.despawn(entity.id) : zone.set(entity.id, State::of(torpedo));
    });
  }

 private:
  static constexpr float kShipRadiusM = 2;

  static Vec3 berth(ZoneAccess& zone) { return zone.random().point_in(zone.area(), kShipRadiusM); }

  static void hit(ZoneAccess& zone, EntityId victim, EntityId attacker) {
    const bool sinks = zone.find(victim)->state.as<Ship>().hull == 1;
    zone.edit<Ship>(victim, [&](Ship& ship) { ship.hull = sinks ? kFullHull : ship.hull - 1; });
    if (!sinks) return;
    zone.teleport(victim, berth(zone));
    zone.edit<Ship>(attacker, [](Ship& ship) { ++ship.score; });
  }
};

/// Chases the nearest ship, or else makes for the middle, and fires when its bow points at where the target will be.
class Pirate : public Behaviour {
 public:
  Input think(BotSenses& bot) override {
    Vec3 way = bot.world().bounds.centre() - bot.position();
    if (const DrawnEntity* prey = bot.nearest(KindId::kPlayer)) {
      way = prey->position - bot.position();
      way += prey->velocity * (length(way) / kTorpedoMps);
      if (turn_between(bot.self().as<Ship>().heading, aim_along(way)) < 8) bot.command({kFire});
    }
    return bot.steer(clamp_length(way * 0.5F, 12), aim_along(way));
  }
};

ServerGame reckon::server_game() {
  return {game_definition(), make_rules<ShipsRules>, {named_behaviour<Pirate>("pirate")}};
}
