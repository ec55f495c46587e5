#pragma once

#include "authority/world/outbox.h"
#include "fleet/borders/border_sender.h"
#include "fleet/borders/mail.h"
#include "fleet/borders/ownership.h"

namespace reckon {

/// Shows a zone's entities to its neighbours, and keeps the copies of theirs. Each frame is whole, so nothing has to be
/// repaired when one is lost or a neighbour moves.
class Mirrors final : public MirrorOwners {
 public:
  Mirrors(Zone& zone, const BorderSender& sender, Mail& mail, Ownership& ownership);

  /// After a tick.
  void send_frames();
  void take_frame(uint32_t cell, Tick tick, v1::BorderFrame& frame, Time now);
  /// It has just been handed to `cell`. The other neighbours go on hearing of it from here until that zone can list it.
  void keep_listing(EntityId id, uint32_t cell, Tick until) { handed_over_.push_back({id, cell, until}); }
  /// Sends what rules did to a mirror to its owner.
  void send_edit(const EntityRecord& mirror, const v1::Edit& edit) override;
  void take_edit(const v1::Edit& edit, bool may_pass_on);
  [[nodiscard]] std::string_view name_of(const EntityRecord& mirror) const override {
    return ownership_.mirror(mirror).name;
  }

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
  struct HandedOver {
    EntityId id{};
    uint32_t cell = 0;
    Tick until;
  };

  void list(const EntityRecord& record, uint64_t term, v1::BorderFrame& frame);

  Zone& zone_;
  const BorderSender& sender_;
  Mail& mail_;
  Ownership& ownership_;
  std::vector<Neighbour> neighbours_;
  std::vector<HandedOver> handed_over_;
};

}  // namespace reckon
