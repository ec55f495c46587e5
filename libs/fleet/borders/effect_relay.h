#pragma once

#include <cstdint>
#include <map>

#include "authority/zone.h"
#include "fleet/borders/border_sender.h"
#include "fleet/borders/ownership.h"

namespace reckon {

/// Passes a zone's effects on to the zones whose players they may be for. Nothing is kept, so they may be lost.
class EffectRelay {
 public:
  EffectRelay(const Zone& zone, const BorderSender& sender, const Ownership& ownership)
      : zone_(zone), sender_(sender), ownership_(ownership) {}

  void add(const v1::HeldPost& effect);
  /// After a tick.
  void send();

 private:
  void add(uint32_t cell, const v1::HeldPost& effect);

  const Zone& zone_;
  const BorderSender& sender_;
  const Ownership& ownership_;
  std::map<uint32_t, v1::PeerMessage> by_cell_;
  size_t count_ = 0;
};

}  // namespace reckon
