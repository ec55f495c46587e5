#pragma once

#include "authority/sessions/session_table.h"
#include "authority/world/outbox.h"
#include "authority/world/zone_state.h"

namespace reckon {

/// Turns what happens in a zone into reliable messages for its clients.
class SessionOutbox final : public Outbox {
 public:
  SessionOutbox(SessionTable& sessions, ZoneStats& stats) : sessions_(sessions), stats_(stats) {}

  /// All that a client needs before its first snapshot.
  void welcome(Session& session, const ZoneState& zone, uint64_t description_held);
  /// For a client that was welcomed by another zone or server.
  void bring_up_to_date(Session& session, const ZoneState& zone);
  /// The shared state goes once a tick, however often it changed.
  void end_tick(const ZoneState& zone);
  void announce(const SendConfig& send);
  void broadcast(std::string_view text);

  void command_resolved(const EntityRecord& player, const CommandResult& result) override;
  void cooldowns_changed(const EntityRecord& player) override;
  void shared_changed() override { shared_changed_ = true; }
  void message(const EntityRecord& player, Bytes message) override;

 private:
  void tell_shared(Session& session, const ZoneState& zone);

  SessionTable& sessions_;
  ZoneStats& stats_;
  bool shared_changed_ = false;
};

}  // namespace reckon
