#pragma once

#include <deque>

#include "authority/world/saved_state.h"
#include "fleet/borders/courier.h"
#include "fleet/borders/deliveries.h"
#include "fleet/borders/effect_relay.h"
#include "fleet/borders/handoffs.h"
#include "fleet/borders/mirrors.h"
#include "fleet/borders/player_claims.h"

namespace reckon {

/// One zone's dealings with the others of its instance. It holds their messages, which peer.proto lists, until the
/// tick that each names, and then gives it to the class for its kind.
class Borders final : public RowSource, private Neighbours {
 public:
  /// What is dated further in the future is from a server whose clock is wrong.
  static constexpr Duration kMaxClockLead = 1s;

  Borders(Zone& zone, const v1::Lease& lease, Journal& journal, const HostServices& host);

  void restore(const v1::Checkpoint& saved);

  /// The zone has started from a checkpoint, or from nothing.
  void open(Time now);
  /// It has started from its journal. What was on its way to the last owner is lost.
  void take_over(Time now);
  [[nodiscard]] bool awaits_answers(Time now) const { return claims_.awaits_answers(now); }

  void deliver(v1::PeerMessage&& message);
  /// Before each tick, and while it awaits answers.
  void read_messages(Time now);
  std::deque<v1::PeerMessage> take_unread() { return std::move(inbox_); }
  void after_tick(Time now);

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  /// The store has this zone's checkpoint of that tick.
  void on_checkpointed(Tick tick);
  void save_mirrors(v1::Checkpoint& saved) const { mirrors_.save(saved); }

  /// Whether a player that joined then, and is not here, may have been lost with the end of this zone's checkpoint, or
  /// with that of any zone of the instance.
  [[nodiscard]] bool may_have_lost(uint64_t generation, Time now) const;
  [[nodiscard]] bool instance_may_have_lost(uint64_t generation, Time now) const;

  Ownership& ownership() { return ownership_; }
  Handoffs& handoffs() { return handoffs_; }

 private:
  void read(v1::PeerMessage& message, Time now);
  void read_about_posts(uint32_t cell, v1::PeerMessage& message);
  void send_edit(const EntityRecord& mirror, const v1::Edit& edit) override { mirrors_.send_edit(mirror, edit); }
  void send_effect(const v1::HeldPost& effect) override { effects_.add(effect); }
  void note_end(EntityId entity) override { tracer_.note_end(entity); }

  Zone& zone_;
  BorderSender sender_;
  Ownership ownership_;
  Mail mail_{zone_, sender_};
  Mirrors mirrors_;
  PlayerClaims claims_;
  Handoffs handoffs_;
  Tracer tracer_{zone_, sender_, handoffs_};
  Courier courier_{zone_, sender_, ownership_, tracer_};
  Deliveries deliveries_{zone_, sender_};
  EffectRelay effects_{zone_, sender_, ownership_};
  std::deque<v1::PeerMessage> inbox_;
  /// While messages are being read: those of ticks yet to run.
  std::vector<v1::PeerMessage> held_;
  uint64_t opened_unix_ms_ = 0;
  uint64_t other_opened_unix_ms_ = 0;
};

}  // namespace reckon
