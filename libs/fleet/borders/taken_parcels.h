#pragma once

#include <map>
#include <vector>

#include "authority/history/rows.h"
#include "reckon/ids.h"
#include "reckon/v1/checkpoint.pb.h"

namespace reckon {

/// Names one handing over of one entity. Terms follow the clock, so parcels sort roughly by age.
struct ParcelKey {
  uint64_t term = 0;
  uint32_t entity = 0;

  [[nodiscard]] RowKey row_in(Table table) const { return {table, term, entity}; }
  auto operator<=>(const ParcelKey&) const = default;
};

/// The parcels that a zone has taken, so that it takes none twice, however late a copy comes.
///
/// One is forgotten once its sender has said that it will not send it again. For each sender it also knows how far back
/// it has forgotten, since a sender may yet go back to an old checkpoint.
class TakenParcels final : public RowSource {
 public:
  struct Taken {
    uint32_t cell = 0;
    /// When it was taken, which is not before it was sent.
    Tick tick;
    bool checkpointed = false;
  };

  TakenParcels(uint32_t cell_count, ChangedRows& changes) : changes_(changes), senders_(cell_count) {}

  /// Null if it is not remembered.
  [[nodiscard]] const Taken* find(ParcelKey key) const;
  /// Whether a parcel that `cell` first sent in that tick may have been taken and forgotten.
  [[nodiscard]] bool may_have_forgotten(uint32_t cell, Tick sent) const {
    return sent < senders_[cell].forgotten_before;
  }
  void add(ParcelKey key, const Taken& taken);
  /// `cell` keeps none of the parcels that it sent before that tick.
  void settle(uint32_t cell, Tick before);
  void forget_settled(Tick before);

  /// Calls `visit(key, taken)` for each that the checkpoint of that tick is the first to hold.
  void mark_checkpointed(Tick tick, auto&& visit) {
    for (auto& [key, taken] : taken_) {
      if (taken.tick >= tick || taken.checkpointed) continue;
      taken.checkpointed = true;
      visit(key, taken);
    }
  }

  void list_rows(std::vector<RowKey>& keys) const override;
  /// How far back it knows each sender is part of Table::kBorders.
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  /// Those before `checkpointed` are taken to be in the store. A checkpoint that does not say how far back it remembers
  /// does so from `remembered`.
  void restore(const v1::Checkpoint& saved, Tick checkpointed, Tick remembered);

 private:
  using Entries = std::map<ParcelKey, Taken>;
  struct Sender {
    Tick settled_before;
    Tick forgotten_before;
  };

  Entries::iterator forget(Entries::iterator entry);

  ChangedRows& changes_;
  Entries taken_;
  /// By cell.
  std::vector<Sender> senders_;
};

}  // namespace reckon
