#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "protocol/packets/admission.h"
#include "protocol/packets/end_code.h"
#include "reckon/v1/checkpoint.pb.h"
#include "wire/time.h"

namespace reckon {

/// The sessions that a zone has ended, for as long as their resume tokens last. A client that missed its Farewell is
/// told why, and is not taken for one that was lost in a crash and given a new player.
class EndedSessions {
 public:
  /// Beyond this, the oldest is forgotten.
  static constexpr size_t kMaxSessions = 4096;

  void add(const Admission& admission, const Ending& ending, Time now);
  /// The player is in the zone again.
  void forget(PlayerId player);
  /// Null unless that session ended here.
  [[nodiscard]] const Ending* ending_of(const Admission& admission) const;

  void save(Time now, v1::Checkpoint& saved) const;
  void load(const v1::Checkpoint& saved);

 private:
  struct Ended {
    PlayerId player{};
    uint64_t generation = 0;
    uint64_t unix_ms = 0;
    Ending ending;
  };

  /// Oldest first.
  std::deque<Ended> ended_;
};

}  // namespace reckon
