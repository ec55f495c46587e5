#pragma once

#include <cstddef>

#include "authority/world/outbox.h"
#include "authority/world/zone_state.h"

namespace reckon {

/// Gives the rules' messages to a zone's players, and holds those for other zones' players as posts.
class Messenger {
 public:
  Messenger(ZoneState& zone, Outbox& outbox) : zone_(zone), outbox_(outbox) {}

  /// See ZoneAccess::send_room().
  [[nodiscard]] size_t room(const EntityRecord* record) const;
  /// To one of the zone's own. False if it has no room.
  bool tell(const EntityRecord& player, MessageType type, Bytes bytes);
  /// False if too many are waiting, or its one player has no room.
  bool send(v1::HeldPost message);
  /// Of a message to several.
  void hear(const v1::HeldPost& message);
  /// At the start of a tick: gives those that have just come from other zones what they missed on the way.
  void catch_up();
  void expect_catching_up() { is_anyone_catching_up_ = true; }

 private:
  void offer(const EntityRecord& player, const v1::HeldPost& message);

  ZoneState& zone_;
  Outbox& outbox_;
  bool is_anyone_catching_up_ = false;
};

}  // namespace reckon
