// An item is in one place at a time: on the ground, in a bag, or in a post between the two.
#pragma once

#include "outpost/rules/posts.h"

namespace outpost {

/// Puts something at each of the level's places for loot that is bare.
void restock_loot(ZoneAccess& zone);
/// It lies there for a minute.
void drop_loot(ZoneAccess& zone, Vec3 position);
/// To the first soldier that stands on it.
void offer_loot(ZoneAccess& zone, const Entity& entity);
/// `gift` is from a client.
void give_item(ZoneAccess& zone, EntityId giver, const Give& gift);
void run_item_post(ZoneAccess& zone, const Post& post);
/// Its receiver has gone, and its giver may have too.
void take_back_item(ZoneAccess& zone, const Post& post);
void heal(ZoneAccess& zone, EntityId id);

}  // namespace outpost
