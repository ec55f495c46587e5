#include "placement/store/memory_store.h"

#include <algorithm>

namespace reckon {

std::vector<std::optional<std::string>> MemoryStore::get(const std::vector<Ref>& refs, Time now) {
  const std::lock_guard lock(mutex_);
  expire(now);
  std::vector<std::optional<std::string>> values(refs.size());
  std::ranges::transform(refs, values.begin(), [&](const Ref& ref) { return value(ref); });
  return values;
}

Store::Entries MemoryStore::list(const std::string& table_name, Time now) {
  const std::lock_guard lock(mutex_);
  expire(now);
  Entries entries;
  for (const auto& [key, slot] : table(table_name)) entries.emplace_back(key, slot.value);
  return entries;
}

std::vector<size_t> MemoryStore::count(const std::vector<std::string>& tables, Time now) {
  const std::lock_guard lock(mutex_);
  expire(now);
  std::vector<size_t> counts(tables.size());
  std::ranges::transform(tables, counts.begin(), [&](const std::string& name) { return table(name).size(); });
  return counts;
}

Commit MemoryStore::commit(const Transaction& transaction, Time now) {
  const std::lock_guard lock(mutex_);
  expire(now);
  for (const Transaction::Condition& condition : transaction.conditions) {
    if (value(condition.ref) != condition.value) return Commit::kConflict;
  }
  for (const Transaction::Limit& limit : transaction.limits) {
    const Table& entries = table(limit.table);
    const size_t added = std::ranges::count_if(transaction.writes, [&](const Transaction::Write& write) {
      return write.value && write.ref.table == limit.table && !entries.contains(write.ref.key);
    });
    if (added > 0 && entries.size() + added > limit.max_entries) return Commit::kOverLimit;
  }
  for (const Transaction::Write& write : transaction.writes) {
    erase(write.ref);
    if (!write.value) continue;
    tables_[write.ref.table][write.ref.key] = {*write.value, deadlines_.emplace(now + write.lifetime, write.ref)};
  }
  return Commit::kDone;
}

void MemoryStore::expire(Time now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) erase(Ref(deadlines_.begin()->second));
}

void MemoryStore::erase(const Ref& ref) {
  const auto found = tables_.find(ref.table);
  if (found == tables_.end()) return;
  if (const auto slot = found->second.find(ref.key); slot != found->second.end()) {
    deadlines_.erase(slot->second.deadline);
    found->second.erase(slot);
  }
  if (found->second.empty()) tables_.erase(found);
}

const MemoryStore::Table& MemoryStore::table(const std::string& name) const {
  static const Table empty;
  const auto found = tables_.find(name);
  return found == tables_.end() ? empty : found->second;
}

std::optional<std::string> MemoryStore::value(const Ref& ref) const {
  const Table& entries = table(ref.table);
  const auto found = entries.find(ref.key);
  return found == entries.end() ? std::nullopt : std::optional(found->second.value);
}

}  // namespace reckon
