#include "fleet/borders/effect_relay.h"

#include "authority/world/recipients.h"

namespace reckon {
namespace {

constexpr size_t kMaxRelayedPerTick = 8192;

}  // namespace

void EffectRelay::add(const v1::HeldPost& effect) {
  const Entities& entities = zone_.simulation().entities();
  if (!effect.recipients().has_player()) {
    for (const uint32_t cell : cells_of(effect.recipients(), zone_.model().config().world)) add(cell, effect);
  } else if (const EntityRecord* record = entities.find(EntityId{effect.recipients().player()})) {
    if (!entities.owned(record->index)) add(ownership_.mirror(*record).home, effect);
  }
}

void EffectRelay::add(uint32_t cell, const v1::HeldPost& effect) {
  if (cell == cell_of(zone_.id())) return;
  ++count_ > kMaxRelayedPerTick ? void(++sender_.host().stats.effects_dropped)
                                : void(*by_cell_[cell].mutable_effects()->add_posts() = effect);
}

void EffectRelay::send() {
  count_ = 0;
  for (auto& [cell, message] : std::exchange(by_cell_, {})) sender_.send(cell, {}, std::move(message));
}

}  // namespace reckon
