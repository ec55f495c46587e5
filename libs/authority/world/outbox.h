// A simulation's ways out.
#pragma once

#include "authority/world/entities.h"

namespace reckon {

/// What a simulation has to tell its players.
class Outbox {
 public:
  virtual ~Outbox() = default;
  virtual void command_resolved(const EntityRecord& /*player*/, const CommandResult& /*result*/) {}
  virtual void cooldowns_changed(const EntityRecord& /*player*/) {}
  virtual void shared_changed() {}
  virtual void message(const EntityRecord& /*player*/, Bytes /*message*/) {}
  virtual void message_refused() {}
};

/// The zones that own a simulation's mirrors.
class MirrorOwners {
 public:
  virtual ~MirrorOwners() = default;
  virtual void send_edit(const EntityRecord& mirror, const v1::Edit& edit) = 0;
  /// Empty unless it is a player, and its owner has said.
  [[nodiscard]] virtual std::string_view name_of(const EntityRecord& mirror) const = 0;
};

}  // namespace reckon
