#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "authority/history/rows.h"
#include "protocol/packets/admission.h"
#include "protocol/packets/end_code.h"
#include "reckon/v1/checkpoint.pb.h"
#include "wire/time.h"

namespace reckon {

/// The sessions that a zone has ended, for as long as their resume tokens last. A client that missed its Farewell is
/// told why, and is not taken for one that was lost in a crash and given a new player.
class EndedSessions final : public RowSource {
 public:
  /// Beyond this, the oldest is forgotten.
  static constexpr size_t kMaxSessions = 4096;

  explicit EndedSessions(ChangedRows& changes) : changes_(changes) {}

  void add(const Admission& admission, const Ending& ending, Time now);
  /// The player is in the zone again.
  void forget(PlayerId player);
  /// Null unless that session ended here.
  [[nodiscard]] const Ending* ending_of(const Admission& admission) const;

  void forget_old(Time now);

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  void load(const v1::Checkpoint& saved);

 private:
  struct Ended {
    PlayerId player{};
    uint64_t generation = 0;
    uint64_t unix_ms = 0;
    Ending ending;
    uint64_t row = 0;
  };

  void push(Ended ended);
  void pop();

  ChangedRows& changes_;
  /// Oldest first.
  std::deque<Ended> ended_;
  uint64_t rows_ = 0;
  /// Every checkpoint holds them all, so only those since then keep their text there.
  uint64_t recent_unix_ms_ = 0;
};

}  // namespace reckon
