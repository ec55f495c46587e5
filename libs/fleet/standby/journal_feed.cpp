#include "fleet/standby/journal_feed.h"

namespace reckon {
namespace {

constexpr Duration kCallInterval = 100ms;
constexpr Duration kAskInterval = 200ms;
/// About two milliseconds of work.
constexpr size_t kFillBytes = 128 << 10;

}  // namespace

size_t add_row(const RowSource& source, RowKey key, v1::JournalChanges& changes) {
  v1::Checkpoint saved;
  source.write_row(key, saved);
  v1::JournalRow& row = *changes.add_rows();
  row.set_table(static_cast<uint32_t>(key.table));
  row.set_id(key.id);
  row.set_part(key.part);
  saved.SerializeToString(row.mutable_value());
  return row.value().size();
}

bool JournalFeed::write(const Source& source, bool has_room, v1::JournalEntry& entry, Time now) {
  entry.set_run(run_);
  if (phase_ == Phase::kCalling) {
    if (last_asked_ && now - *last_asked_ < kCallInterval) return false;
    last_asked_ = now;
    entry.clear_serial();
    entry.clear_is_whole();
    return true;
  }
  if (!before_) {
    before_ = source.serial - 1;
    source.rows.list_rows(rows_);
  }
  entry.set_serial(source.serial - *before_);
  if (phase_ == Phase::kFilling && has_room) fill(source, *entry.add_changes());
  entry.set_is_whole(entry.is_whole() && phase_ == Phase::kWhole);
  if (entry.is_whole() && !whole_at_) {
    whole_at_ = source.serial;
    may_be_whole_ = true;
  }
  entry.set_wants_ack(entry.wants_ack() || whole_at_ == source.serial || now - *last_asked_ >= kAskInterval);
  if (entry.wants_ack()) asked_.emplace_back(source.serial, *(last_asked_ = now));
  return true;
}

// Whatever changes meanwhile is in the zone's own changes, so the pieces add up to its state when the last is sent.
void JournalFeed::fill(const Source& source, v1::JournalChanges& changes) {
  size_t bytes = 0;
  for (; !rows_.empty() && bytes < kFillBytes; rows_.pop_back()) bytes += add_row(source.rows, rows_.back(), changes);
  if (bytes >= kFillBytes) return;
  next_place_ = source.entities.write_whole(next_place_, kFillBytes - bytes, *changes.mutable_entities());
  if (changes.entities().size() < kFillBytes - bytes) phase_ = Phase::kWhole;
}

bool JournalFeed::take_ack(const v1::JournalAck& ack) {
  if (ack.run() != run_) return false;
  if (phase_ == Phase::kCalling) phase_ = Phase::kFilling;
  if (before_ && !ack.is_lost()) acked_ = std::max(acked_, *before_ + ack.serial());
  while (!asked_.empty() && asked_.front().first <= acked_) asked_.pop_front();
  return true;
}

void JournalFeed::restart(uint32_t run, Time now) {
  const Time owed_since = now - lag(now);
  const bool may_be_whole = may_be_whole_;
  *this = JournalFeed(server_, run, owed_since);
  may_be_whole_ = may_be_whole;
}

Duration JournalFeed::lag(Time now) const {
  if (phase_ == Phase::kCalling) return now - called_;
  return asked_.empty() ? Duration::zero() : now - asked_.front().second;
}

}  // namespace reckon
