#include "outpost/rules/items.h"

namespace outpost {
namespace {

constexpr float kPickUpWithinM = 1.5F;

EntityId spawn_loot(ZoneAccess& zone, Vec3 position) {
  return zone.spawn(kLoot, State::of(Loot{position, static_cast<Item>(zone.random().below(kItemNames.size()))}), {});
}

void add_item(ZoneAccess& zone, EntityId soldier, const std::string& item) {
  zone.edit_part<Bag>(soldier, kBag, [&](Bag& bag) { ++(*bag.mutable_items())[item]; });
  zone.save_soon(soldier);
}

bool take_item(ZoneAccess& zone, EntityId soldier, const std::string& item) {
  // A save that the backend has written may hold a count of zero.
  const auto& items = zone.part<Bag>(soldier, kBag).items();
  if (!items.contains(item) || items.at(item) == 0) return false;
  zone.save_soon(soldier);
  return zone.edit_part<Bag>(soldier, kBag, [&](Bag& bag) {
    if (--bag.mutable_items()->at(item) == 0) bag.mutable_items()->erase(item);
  });
}

}  // namespace

void restock_loot(ZoneAccess& zone) {
  each_marker(zone, "loot.", [&](const reckon::Pose& place) {
    bool is_bare = true;
    zone.each(kLoot,
              [&](const Entity& loot) { is_bare = is_bare && loot.state.as<Loot>().position != place.position; });
    if (is_bare) spawn_loot(zone, place.position);
  });
}

void drop_loot(ZoneAccess& zone, Vec3 position) {
  zone.post_at(zone.after(60s), {spawn_loot(zone, position), {}, kExpirePost});
}

void offer_loot(ZoneAccess& zone, const Entity& entity) {
  const auto loot = entity.state.as<Loot>();
  EntityId finder{};
  zone.each_near(loot.position, kPickUpWithinM, [&](const Entity& near) {
    if (near.kind == kSoldier && near.state.as<Soldier>().alive() &&
        distance(position_of(zone, near.id), loot.position) < kPickUpWithinM)
      finder = near.id;
  });
  if (finder == EntityId::kNone) return;
  Give found;
  found.set_item(kItemNames.at(static_cast<size_t>(loot.item)));
  if (zone.post(finder, {}, kItemPost, found)) zone.despawn(entity.id);
}

void give_item(ZoneAccess& zone, EntityId giver, const Give& gift) {
  const EntityId receiver{gift.player()};
  // The giver sees the other a little in the past.
  if (receiver == giver || !zone.player(receiver) ||
      distance(position_of(zone, receiver), position_of(zone, giver)) > 2 * kReachM ||
      !take_item(zone, giver, gift.item()))
    return;
  Give given;
  given.set_player(static_cast<uint32_t>(giver));
  given.set_item(gift.item());
  given.set_giver(std::string(zone.player(giver)->name));
  if (!zone.post(receiver, giver, kItemPost, given)) add_item(zone, giver, gift.item());
}

void run_item_post(ZoneAccess& zone, const Post& post) {
  // The backend can send these too, so it may be anything.
  auto gift = post.type == kItemPost || post.type == kRefundPost ? post.as<Give>() : std::nullopt;
  if (!gift) return;
  add_item(zone, post.to, gift->item());
  if (post.type == kRefundPost) return;
  gift->clear_giver();
  if (gift->player() != 0) zone.send(post.to, kGive, *gift);
  zone.emit(gift->player() != 0 ? "given" : "found", *gift);
}

void take_back_item(ZoneAccess& zone, const Post& post) {
  const Give gift = *post.as<Give>();
  if (zone.owns(post.from)) {
    add_item(zone, post.from, gift.item());
  } else if (!gift.giver().empty()) {
    zone.post_to_player(gift.giver(), kRefundPost, gift);
  }
}

void heal(ZoneAccess& zone, EntityId id) {
  Give used;
  used.set_item("medkit");
  if (zone.find(id)->state.as<Soldier>().health >= kFullHealth || !take_item(zone, id, used.item())) return;
  zone.edit<Soldier>(id, [](Soldier& soldier) { soldier.health = kFullHealth; });
  zone.emit("used", used);
}

}  // namespace outpost
