#pragma once

#include "fleet/borders/border_sender.h"

namespace reckon {

/// Shows a zone's entities to its neighbours, and keeps the copies of theirs. Each frame is whole, so nothing has to be
/// repaired when one is lost or a neighbour moves.
class Mirrors {
 public:
  /// Called when a neighbour lists an entity that this zone owns, with a higher term.
  using Contest = std::function<void(const EntityRecord& own, uint64_t term)>;

  Mirrors(Zone& zone, const Mail& mail);

  /// After a tick.
  void send_frames();
  void take_frame(uint32_t cell, Tick tick, v1::BorderFrame& frame, const Contest& contest);
  /// It has just been handed to `cell`. The other neighbours go on hearing of it from here until that zone can list it.
  void vouch_for(const EntityRecord& record, uint32_t cell);

  /// False for a neighbour that is full or silent. Nothing is known against any other cell.
  [[nodiscard]] bool may_hand_to(uint32_t cell) const;

  void save(v1::Checkpoint& saved) const;
  void restore(const v1::Checkpoint& saved);

 private:
  struct Neighbour {
    uint32_t cell = 0;
    /// What its players might see.
    Bounds sight;
    /// The last frame that said so.
    Tick had_room;
  };
  struct Vouched {
    EntityId id{};
    uint32_t cell = 0;
    Tick until;
  };

  void list(const EntityRecord& record, uint64_t term, v1::BorderFrame& frame);
  void put(v1::SavedEntity& entity, uint32_t cell, Tick tick);
  void remove_where(const auto& is_gone);

  Zone& zone_;
  const Mail& mail_;
  std::vector<Neighbour> neighbours_;
  std::vector<Vouched> vouched_;
  v1::Crossing crossing_;
};

}  // namespace reckon
