#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "authority/history/rows.h"
#include "protocol/model/tick_rate.h"
#include "reckon/v1/checkpoint.pb.h"

namespace reckon {

/// By the cell that sent it: the serial of the last message to several.
using HeardMarks = std::map<uint32_t, uint64_t>;
using SavedMarks = google::protobuf::RepeatedPtrField<v1::PostNumber>;

/// Raises each of `marks` to at least what is saved.
void load_marks(const SavedMarks& saved, HeardMarks& marks);
/// Leaves out those that are too old to matter.
void save_marks(const HeardMarks& marks, Tick now, const TickRate& rate, SavedMarks& saved);

/// The messages to several that a zone of a grid has heard lately.
///
/// Zones hear one at different moments, so a player that crosses in between would get it twice, or never. It therefore
/// takes its zone's marks along. The next zone gives it what is above those, and nothing that is not.
class Broadcasts final : public RowSource {
 public:
  /// `changes` may be null.
  explicit Broadcasts(ChangedRows* changes) : changes_(changes) {}

  /// False if it has been heard before. Its serial must be this zone's newest.
  bool remember(const v1::HeldPost& message, Tick now);
  void forget_old(Tick now, const TickRate& rate);

  /// Oldest first.
  [[nodiscard]] const std::map<uint64_t, v1::HeldPost>& recent() const { return recent_; }
  [[nodiscard]] const HeardMarks& marks() const { return marks_; }

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  /// In place of all that it has.
  void restore(const v1::Checkpoint& saved);

 private:
  void note(RowKey key) {
    if (changes_ != nullptr) changes_->note(key);
  }
  void forget_oldest();

  ChangedRows* changes_;
  std::map<uint64_t, v1::HeldPost> recent_;
  size_t bytes_ = 0;
  HeardMarks marks_;
};

}  // namespace reckon
