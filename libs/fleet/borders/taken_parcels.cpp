#include "fleet/borders/taken_parcels.h"

#include <algorithm>

#include "protocol/model/tick_rate.h"

namespace reckon {
namespace {

constexpr size_t kMaxTaken = 131072;

}  // namespace

const TakenParcels::Taken* TakenParcels::find(ParcelKey key) const {
  const auto found = taken_.find(key);
  return found == taken_.end() ? nullptr : &found->second;
}

void TakenParcels::add(ParcelKey key, const Taken& taken) {
  if (taken_.size() == kMaxTaken) forget(taken_.begin());
  taken_.emplace(key, taken);
  changes_.note(key.row_in(Table::kTaken));
}

void TakenParcels::settle(uint32_t cell, Tick before) {
  senders_[cell].settled_before = std::max(senders_[cell].settled_before, before);
  changes_.note({Table::kBorders});
}

void TakenParcels::forget_settled(Tick before) {
  for (auto entry = taken_.begin(); entry != taken_.end();) {
    const Taken& taken = entry->second;
    entry = taken.tick < std::min(before, senders_[taken.cell].settled_before) ? forget(entry) : std::next(entry);
  }
}

TakenParcels::Entries::iterator TakenParcels::forget(Entries::iterator entry) {
  Tick& forgotten_before = senders_[entry->second.cell].forgotten_before;
  forgotten_before = std::max(forgotten_before, entry->second.tick + 1);
  changes_.note({Table::kBorders});
  changes_.note(entry->first.row_in(Table::kTaken));
  return taken_.erase(entry);
}

void TakenParcels::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [key, taken] : taken_) keys.push_back(key.row_in(Table::kTaken));
}

void TakenParcels::write_row(RowKey key, v1::Checkpoint& saved) const {
  if (const Taken* taken = key.table == Table::kTaken ? find({key.id, key.part}) : nullptr) {
    v1::TakenEntity& entity = *saved.add_taken();
    entity.set_id(key.part);
    entity.set_term(key.id);
    entity.set_cell(taken->cell);
    entity.set_tick(taken->tick.count);
  }
  if (key.table != Table::kBorders) return;
  saved.set_lists_parcel_senders(true);
  for (uint32_t cell = 0; cell < senders_.size(); ++cell) {
    if (senders_[cell].settled_before == Tick{} && senders_[cell].forgotten_before == Tick{}) continue;
    v1::ParcelSender& sender = *saved.add_parcel_senders();
    sender.set_cell(cell);
    sender.set_settled_before(senders_[cell].settled_before.count);
    sender.set_forgotten_before(senders_[cell].forgotten_before.count);
  }
}

void TakenParcels::restore(const v1::Checkpoint& saved, Tick checkpointed, Tick remembered) {
  std::ranges::fill(senders_, saved.lists_parcel_senders() ? Sender{} : Sender{Tick{saved.tick()} + 1, remembered});
  for (const v1::ParcelSender& sender : saved.parcel_senders()) {
    if (sender.cell() < senders_.size())
      senders_[sender.cell()] = {sound_tick(sender.settled_before()), sound_tick(sender.forgotten_before())};
  }
  for (const v1::TakenEntity& entity : saved.taken()) {
    const Tick tick{entity.tick()};
    if (is_sound(tick) && entity.cell() < senders_.size())
      add({entity.term(), entity.id()}, {entity.cell(), tick, tick < checkpointed});
  }
}

}  // namespace reckon
