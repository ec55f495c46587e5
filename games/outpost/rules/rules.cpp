#include "outpost/rules/rules.h"

#include <functional>

#include "outpost/rules/bases.h"
#include "outpost/rules/buggies.h"
#include "outpost/rules/chat.h"
#include "outpost/rules/combat.h"
#include "outpost/rules/crates.h"
#include "outpost/rules/guards.h"
#include "outpost/rules/items.h"
#include "outpost/rules/sight.h"

namespace outpost {
namespace {

using reckon::Pose;

constexpr float kAroundABaseM = 100;
constexpr float kPartyWithinM = 10;
constexpr size_t kMaxParty = 8;

/// A name always gives the same team, and one that starts with a team's gives that.
Team team_for(const ZoneAccess& zone, const reckon::PlayerInfo& player) {
  if (zone.in_match()) return static_cast<Team>(player.team % 2);
  if (player.name.starts_with("red")) return Team::kRed;
  return player.name.starts_with("blue") ? Team::kBlue : static_cast<Team>(static_cast<uint64_t>(player.id) % 2);
}

void move_lift(ZoneAccess& zone) {
  const reckon::World world = zone.world();
  const auto shaft = world.shared->as<Shaft>();
  const Vec3 floor = shaft.floor_at(zone.tick(), world);
  zone.set(shaft.lift,
           State::of(Lift{floor, (shaft.floor_at(zone.tick() + 1, world) - floor) * (1 / world.tick_seconds)}));
}

void go_skirmishing(ZoneAccess& zone, EntityId leader) {
  if (zone.in_match()) return void(zone.travel(leader, reckon::Destination::back()));
  std::vector<EntityId> party = {leader};
  // Only teammates who ask for it, by crouching.
  zone.each_near(position_of(zone, leader), kPartyWithinM, [&](const Entity& near) {
    if (near.kind == kSoldier && near.id != leader && near.team == zone.find(leader)->team &&
        near.state.as<Soldier>().stance == Stance::kCrouching && party.size() < kMaxParty)
      party.push_back(near.id);
  });
  zone.travel(party, reckon::Destination::instance("skirmish"), std::span<const uint8_t>());
}

}  // namespace

bool OutpostRules::is_in_play(const ZoneAccess& zone, Vec3 position) const {
  const std::span<const reckon::Level::Marker> bases = zone.world().level->markers("base.");
  return std::cmp_greater_equal(game_.bases, bases.size()) ||
         std::ranges::any_of(bases.first(game_.bases), [&](const reckon::Level::Marker& base) {
           return distance(base.pose.position, position) < kAroundABaseM;
         });
}

Vec3 OutpostRules::spawn_point(ZoneAccess& zone, Team team) const {
  std::vector<Vec3> points;
  for (const auto& marker : zone.world().level->markers(team == Team::kRed ? "spawn.red." : "spawn.blue.")) {
    if (is_in_play(zone, marker.pose.position)) points.push_back(marker.pose.position);
  }
  const auto is_here = [&](Vec3 point) { return zone.area().contains(point); };
  if (std::ranges::any_of(points, is_here)) std::erase_if(points, std::not_fn(is_here));
  if (points.empty()) throw std::runtime_error("there is no place to spawn at: set world.level to \"outpost\"");
  return points[zone.random().below(points.size())] + Vec3{0, 0, 0.05F};
}

void OutpostRules::on_start(ZoneAccess& zone) const {
  const auto furnish = [&](std::string_view prefix, reckon::KindId kind, const auto& state_at) {
    each_marker(zone, prefix, [&](const Pose& place) {
      if (is_in_play(zone, place.position)) zone.spawn(kind, State::of(state_at(place)), {});
    });
  };
  furnish("base.", kBase, [](const Pose& place) { return Base{place.position}; });
  furnish("buggy.", kBuggy, [](const Pose& place) { return Buggy{place.position, place.rotation}; });
  furnish("crate.", kCrate, [](const Pose& place) { return Crate{place.position, {}, place.rotation}; });
  each_marker(zone, "lift.bottom", [&](const Pose& bottom) {
    const auto [x, y, z] = bottom.position;
    const EntityId lift = zone.spawn(kLift, State::of(Lift{bottom.position}), {});
    for (const reckon::Level::Marker& top : zone.world().level->markers("lift.top"))
      zone.set_shared(State::of(Shaft{lift, x, y, z, top.pose.position.z}));
  });
  restock_loot(zone);
}

State OutpostRules::on_join(ZoneAccess& zone, const reckon::PlayerInfo& player) const {
  const Team team = team_for(zone, player);
  return State::of(Soldier{.position = spawn_point(zone, team), .team = team});
}

void OutpostRules::on_enter(ZoneAccess& zone, EntityId player) const {
  zone.set_team(player, static_cast<uint32_t>(zone.find(player)->state.as<Soldier>().team));
}

void OutpostRules::on_leave(ZoneAccess& zone, EntityId player) const {
  leave_seat(zone, player);
  // Its position is saved and its health is not, so leaving must be no cure on the spot.
  if (zone.find(player)->state.as<Soldier>().health < kFullHealth) respawn(zone, player);
}

void OutpostRules::on_tick(ZoneAccess& zone) const {
  size_t players = 0;
  zone.each(kSoldier, [&](const Entity& soldier) {
    ++players;
    watch_over(zone, soldier);
  });
  zone.scratch<Sight>().make_room_for(players);
  move_lift(zone);
  tumble_crates(zone);
  zone.each(kGrenade, [&](const Entity& grenade) { fly_grenade(zone, grenade); });
  zone.each(kGuard, [&](const Entity& guard) { run_guard(zone, guard); });
  if (is_due(zone, 1s)) zone.each(kBuggy, [&](const Entity& buggy) { park_if_driverless(zone, buggy); });
  zone.each(kLoot, [&](const Entity& loot) { offer_loot(zone, loot); });
  zone.each(kBase, [&](const Entity& base) {
    contest_base(zone, base);
    if (is_due(zone, 5s, base.id)) reinforce(zone, base, game_.guards);
  });
  if (is_due(zone, 30s)) restock_loot(zone);
  if (zone.in_match()) end_if_decided(zone, game_.score_limit, game_.match_seconds);
}

void OutpostRules::watch_over(ZoneAccess& zone, const Entity& entity) const {
  const auto soldier = entity.state.as<Soldier>();
  const bool has_lost_buggy = soldier.stance == Stance::kGunning
                                  ? soldier.parent == EntityId::kNone
                                  : soldier.seated() && zone.find(soldier.buggy) == nullptr;
  if (has_lost_buggy) leave_seat(zone, entity.id);
  // It has fallen off the level, or was saved on another.
  if (soldier.position.z < -20) respawn(zone, entity.id);
}

void OutpostRules::respawn(ZoneAccess& zone, EntityId id) const {
  leave_seat(zone, id);
  zone.edit<Soldier>(id, [](Soldier& soldier) {
    soldier.health = kFullHealth;
    soldier.stance = Stance::kStanding;
  });
  zone.teleport(id, spawn_point(zone, zone.find(id)->state.as<Soldier>().team));
}

void OutpostRules::on_command(ZoneAccess& zone, const reckon::CommandContext& context) const {
  if (context.command.id == kFire) fire_rifle(zone, context);
  if (context.command.id == kUse) use_buggy(zone, context.player);
  if (context.command.id == kHeal) heal(zone, context.player);
  if (context.command.id == kSkirmish) go_skirmishing(zone, context.player);
}

void OutpostRules::on_receive(ZoneAccess& zone, EntityId player, const reckon::Message& message) const {
  if (const auto gift = message.type == kGive ? message.as<Give>() : std::nullopt) give_item(zone, player, *gift);
  const auto chat = message.type == kChat ? message.as<Chat>() : std::nullopt;
  if (chat && !(game_.practice && run_practice_order(zone, player, chat->text()))) say(zone, player, *chat);
}

void OutpostRules::on_post(ZoneAccess& zone, const Post& post) const {
  if (post.type == kHurtPost && !game_.practice) take_damage(zone, post);
  if (post.type == kShovePost) shove_crate(zone, post.to, to_vector(*post.as<Vector>()));
  if (post.type == kRespawnPost && !zone.find(post.to)->state.as<Soldier>().alive()) respawn(zone, post.to);
  if (post.type == kExpirePost) zone.despawn(post.to);
  if (post.type == kPointPost) add_point(zone, static_cast<Team>(post.bytes[0]));
  run_item_post(zone, post);
  run_seat_post(zone, post);
}

void OutpostRules::on_returned(ZoneAccess& zone, const Post& post) const {
  if (post.type == kItemPost) take_back_item(zone, post);
}

bool OutpostRules::visible(const ZoneAccess& zone, const Entity& viewer, const Entity& entity) const {
  const bool can_hide = entity.kind == kGuard || (entity.kind == kSoldier && entity.team != viewer.team);
  if (!can_hide || zone.scratch<Sight>().is_between(zone, viewer, entity)) return true;
  // A gunner is sent only with the driver that carries it.
  const Entity* buggy = entity.kind == kSoldier ? zone.find(entity.state.as<Soldier>().buggy) : nullptr;
  const Entity* gunner = buggy != nullptr ? zone.find(buggy->state.as<Buggy>().gunner) : nullptr;
  return gunner != nullptr && zone.scratch<Sight>().is_between(zone, viewer, *gunner);
}

}  // namespace outpost
