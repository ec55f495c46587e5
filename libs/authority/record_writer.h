#pragma once

#include "authority/interest.h"

namespace reckon {

/// Fills the rest of a snapshot with one viewer's records: finds what it lacks, chooses what fits, and copies that.
class RecordWriter {
 public:
  struct Viewer {
    View& view;
    EntityIndex entity;
    const Acks& acks;
    /// Far entities get their turn once in this many snapshots, a power of two.
    uint32_t far_interval = 1;
  };

  struct Outcome {
    bool full = false;
    /// Of the records written, the most snapshots that one had been passed over for.
    uint16_t longest_wait = 0;
  };

  RecordWriter(const Publisher& publisher, const Interest& interest);

  /// Writes the origin, the records and the end mark. `bits` must have room for the first and the last.
  Outcome write(BitWriter& bits, const Viewer& viewer);

 private:
  struct Wanted {
    uint16_t slot = 0;
    /// Without the slot gap.
    uint16_t bits = 0;
    uint16_t claim = 0;
    RecordType type{};
  };
  static constexpr uint16_t kTopClaim = 511;

  void repair_losses(const Viewer& viewer) const;
  /// Returns the bits that all of them would take.
  size_t gather(const Viewer& viewer, Vec3 origin);
  std::optional<RecordType> next_record(const Viewer& viewer, Slot& slot) const;
  [[nodiscard]] unsigned size_of(const Slot& slot, RecordType type) const;
  void keep_strongest(size_t room_bits, size_t slot_count);
  void write_record(BitWriter& bits, const Viewer& viewer, Slot& slot, RecordType type) const;
  [[nodiscard]] FieldMask unknown_fields(const Slot& slot) const;

  const Publisher& publisher_;
  const Interest& interest_;
  const Model& model_;
  std::vector<Wanted> wanted_;
};

}  // namespace reckon
