#include "fleet/borders/deliveries.h"

namespace reckon {
namespace {

/// For a copy that is late, and for a sender that goes back to its checkpoint before last.
constexpr Duration kRememberAfterSettling = 30s;
/// A zone takes posts beyond its own limits, or two that were full could each wait for the other.
constexpr size_t kMostHeld = 7 * Posts::kMaxCount / 2;
constexpr size_t kMaxRemembered = 131072;

}  // namespace

void Deliveries::take(uint32_t cell, v1::Delivery& delivery) {
  const v1::Dispatch& offer = delivery.dispatch();
  settled_before_[cell] = sound_tick(delivery.settled_before());
  forget_old();
  const RowKey key{Table::kDeliveries, offer.address(), cell};
  // With no answer, it comes again when there may be room.
  const bool is_full = last_.size() >= kMaxRemembered && !last_.contains(key);
  if (is_full || zone_.simulation().state().posts.size() > kMostHeld || !is_sound(Tick{offer.attempt()})) return;

  v1::Dispatch& last = last_[key];
  if (offer.attempt() > last.attempt()) {
    last.set_address(offer.address());
    last.set_cell(cell);
    last.set_attempt(offer.attempt());
    zone_.changed_rows().note(key);
    v1::Crossing crossing;
    for (v1::HeldPost& post : *delivery.mutable_posts()) {
      if (post.serial() <= last.through() || address_of(post) != PostAddress{offer.address()} ||
          !is_ours(offer.address()))
        continue;
      last.set_through(post.serial());
      *crossing.mutable_arrived()->add_posts() = std::move(post);
    }
    if (crossing.has_arrived()) zone_.cross(crossing);
  } else if (sender_.journal().is_waiting_long()) {
    return;
  }
  v1::PeerMessage message;
  *message.mutable_delivered() = offer;
  message.mutable_delivered()->set_through(last.through());
  sender_.send(cell, {}, std::move(message));
}

bool Deliveries::is_ours(uint64_t address) const {
  if (address >= kFirstCellAddress) return true;
  const Entities& entities = zone_.simulation().entities();
  const EntityRecord* record = entities.find(static_cast<EntityId>(address));
  return record != nullptr && entities.owned(record->index);
}

void Deliveries::forget_old() {
  const Tick tick = zone_.simulation().tick();
  const TickRate& rate = zone_.model().rate();
  if (tick < next_forgetting_) return;
  next_forgetting_ = tick + rate.ticks(1s);
  const bool is_crowded = last_.size() > kMaxRemembered / 2;
  std::erase_if(last_, [&](const auto& entry) {
    const Tick settled = is_crowded ? tick : settled_before_[entry.first.part];
    const bool goes = Tick{entry.second.attempt()} < settled - rate.ticks(kRememberAfterSettling);
    if (goes) zone_.changed_rows().note(entry.first);
    return goes;
  });
}

void Deliveries::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [key, last] : last_) keys.push_back(key);
}

void Deliveries::write_row(RowKey key, v1::Checkpoint& saved) const {
  if (const auto found = last_.find(key); found != last_.end()) *saved.add_deliveries() = found->second;
}

void Deliveries::restore(const v1::Checkpoint& saved) {
  for (const v1::Dispatch& last : saved.deliveries()) last_[{Table::kDeliveries, last.address(), last.cell()}] = last;
}

}  // namespace reckon
