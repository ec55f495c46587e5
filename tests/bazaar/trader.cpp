#include "bazaar/trader.h"

#include <algorithm>

#include "bazaar.pb.h"

namespace bazaar {

reckon::Input Trader::think(reckon::BotSenses& bot) {
  const reckon::Bounds bounds = bot.world().bounds;
  if (goal_ == Vec3{} || distance(goal_, bot.position()) < 1 || bot.random().chance(0.03))
    goal_ = bot.random().point_in(bounds, std::min(bounds.max.x, bounds.max.y) / 5);
  if (is_trading) trade(bot);
  return bot.steer(normalised(goal_ - bot.position()) * kSpeedMps, {});
}

void Trader::trade(reckon::BotSenses& bot) {
  reckon::Random& random = bot.random();
  const auto wish = [&](MessageType type, EntityId entity, uint64_t item = 0) {
    Wish message;
    message.set_entity(static_cast<uint32_t>(entity));
    message.set_item(item);
    bot.send(type, message);
  };
  if (const reckon::DrawnEntity* loot = bot.nearest(kLoot); loot != nullptr && random.chance(0.1))
    wish(kTake, loot->id);
  if (const reckon::DrawnEntity* player = bot.nearest(KindId::kPlayer)) {
    if (std::ranges::count(known_, player->id) == 0) known_.push_back(player->id);
    if (random.chance(0.15)) wish(kHit, player->id);
  }
  if (random.chance(0.05)) {
    Chat chat;
    chat.set_text(std::to_string(lines_said + 1));
    lines_said += bot.send(kSay, chat) ? 1 : 0;
  }
  if (!random.chance(0.3)) return;
  const auto bag = bot.part<Bag>(bot.id(), kBag);
  if (bag.items().empty()) return;
  const uint64_t item = bag.items(static_cast<int>(random.below(bag.items_size()))).id();
  if (random.chance(0.25) || known_.empty()) return wish(kDrop, {}, item);
  constexpr EntityId kNobody{0xDEAD};
  wish(kGive, random.chance(0.05) ? kNobody : known_[random.below(known_.size())], item);
}

void Trader::on_receive(reckon::BotSenses& /*bot*/, const reckon::Message& message) {
  constexpr size_t kMaxLinesKept = 4096;
  const std::optional<Chat> chat = message.type == kSay ? message.as<Chat>() : std::nullopt;
  if (chat && lines_heard[EntityId{chat->speaker()}].size() < kMaxLinesKept)
    lines_heard[EntityId{chat->speaker()}].insert(chat->text());
}

}  // namespace bazaar
