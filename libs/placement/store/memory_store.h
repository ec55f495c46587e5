#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "placement/store/store.h"

namespace reckon {

/// The store for a single matchmaker.
class MemoryStore final : public Store {
 public:
  std::vector<std::optional<std::string>> get(const std::vector<Ref>& refs, Time now) override;
  Entries list(const std::string& table, Time now) override;
  std::vector<size_t> count(const std::vector<std::string>& tables, Time now) override;
  Commit commit(const Transaction& transaction, Time now) override;

 private:
  using Deadlines = std::multimap<Time, Ref>;
  struct Slot {
    std::string value;
    Deadlines::iterator deadline;
  };
  using Table = std::unordered_map<std::string, Slot>;

  void expire(Time now);
  void erase(const Ref& ref);
  [[nodiscard]] const Table& table(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> value(const Ref& ref) const;

  std::mutex mutex_;
  std::unordered_map<std::string, Table> tables_;
  Deadlines deadlines_;
};

}  // namespace reckon
