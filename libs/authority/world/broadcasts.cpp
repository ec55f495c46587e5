#include "authority/world/broadcasts.h"

#include "authority/world/posts.h"

namespace reckon {
namespace {

/// Longer than a player is between two zones, through a failover of either.
constexpr Duration kRememberFor = 10s;
constexpr Duration kCarryMarksFor = 10min;
constexpr size_t kMaxRecent = 4096;
constexpr size_t kMaxRecentBytes = 1 << 20;

}  // namespace

void load_marks(const SavedMarks& saved, HeardMarks& marks) {
  for (const v1::PostNumber& mark : saved) marks[mark.cell()] = std::max(marks[mark.cell()], mark.serial());
}

void save_marks(const HeardMarks& marks, Tick now, const TickRate& rate, SavedMarks& saved) {
  for (const auto& [cell, serial] : marks) {
    if (now - Posts::tick_of(serial) > rate.ticks(kCarryMarksFor)) continue;
    v1::PostNumber& mark = *saved.Add();
    mark.set_cell(cell);
    mark.set_serial(serial);
  }
}

bool Broadcasts::remember(const v1::HeldPost& message, Tick now) {
  uint64_t& mark = marks_[message.origin().cell()];
  if (message.origin().serial() <= mark) return false;
  mark = message.origin().serial();
  note({Table::kHeard, message.origin().cell()});
  (recent_[message.serial()] = message).set_tick(now.count);
  bytes_ += message.value().size();
  note({Table::kBroadcasts, message.serial()});
  while (recent_.size() > kMaxRecent || bytes_ > kMaxRecentBytes) forget_oldest();
  return true;
}

void Broadcasts::forget_old(Tick now, const TickRate& rate) {
  while (!recent_.empty() && recent_.begin()->second.tick() < now.count - rate.ticks(kRememberFor)) forget_oldest();
}

void Broadcasts::forget_oldest() {
  note({Table::kBroadcasts, recent_.begin()->first});
  bytes_ -= recent_.begin()->second.value().size();
  recent_.erase(recent_.begin());
}

void Broadcasts::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [serial, message] : recent_) keys.push_back({Table::kBroadcasts, serial});
  for (const auto& [cell, serial] : marks_) keys.push_back({Table::kHeard, cell});
}

void Broadcasts::write_row(RowKey key, v1::Checkpoint& saved) const {
  if (key.table == Table::kBroadcasts && recent_.contains(key.id)) *saved.add_broadcasts() = recent_.at(key.id);
  if (key.table != Table::kHeard || !marks_.contains(key.id)) return;
  v1::PostNumber& mark = *saved.add_heard();
  mark.set_cell(key.id);
  mark.set_serial(marks_.at(key.id));
}

void Broadcasts::restore(const v1::Checkpoint& saved) {
  *this = Broadcasts(changes_);
  load_marks(saved.heard(), marks_);
  for (const v1::HeldPost& message : saved.broadcasts()) {
    if (recent_.emplace(message.serial(), message).second) bytes_ += message.value().size();
  }
}

}  // namespace reckon
