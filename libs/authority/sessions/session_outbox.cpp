#include "authority/sessions/session_outbox.h"

namespace reckon {

void SessionOutbox::welcome(Session& session, const ZoneState& zone, uint64_t description_held) {
  const EntityRecord& record = zone.entities[session.player];
  const Bytes description = description_held == zone.model().fingerprint() ? Bytes{} : zone.model().description();
  sessions_.tell(session, Welcome{record.entity.id, zone.now, {description.begin(), description.end()}});
  cooldowns_changed(record);
  tell_shared(session, zone);
  sessions_.tell(session, SendChange{zone.stage.send()});
  session.description = zone.model().fingerprint();
  session.phase = Session::Phase::kWelcoming;
  session.welcome_ends_at = session.channel.stream().bytes_queued_ever();
}

void SessionOutbox::tell_shared(Session& session, const ZoneState& zone) {
  const Tick from = zone.now + 1;
  sessions_.tell(session, SharedChange{from},
                 [&](BitWriter& bits) { zone.model().shared().write_exact(bits, *zone.world().shared); });
}

void SessionOutbox::broadcast(std::string_view text) {
  for (const auto& session : sessions_.all())
    sessions_.tell(*session, Notice{}, [&](BitWriter& bits) { bits.write_bytes(bytes_of(text)); });
}

void SessionOutbox::command_resolved(const EntityRecord& player, const CommandResult& result) {
  ++(result.ran ? stats_.commands_run : stats_.commands_dropped);
  if (Session* session = sessions_.of(player.index)) sessions_.tell(*session, result);
}

void SessionOutbox::cooldowns_changed(const EntityRecord& player) {
  if (Session* session = sessions_.of(player.index))
    sessions_.tell(*session, Cooldowns{player.avatar->commands.table()});
}

void SessionOutbox::message(const EntityRecord& player, Bytes message) {
  if (Session* session = sessions_.of(player.index)) {
    sessions_.tell(*session, GameMessage{}, [&](BitWriter& bits) { bits.write_bytes(message); });
  }
}

void SessionOutbox::bring_up_to_date(Session& session, const ZoneState& zone) {
  if (session.description != zone.model().fingerprint()) {
    welcome(session, zone, session.description);
    return;
  }
  if (!zone.model().shared().fields().empty()) tell_shared(session, zone);
  sessions_.tell(session, SendChange{zone.stage.send()});
}

void SessionOutbox::end_tick(const ZoneState& zone) {
  if (!std::exchange(shared_changed_, false)) return;
  for (const auto& session : sessions_.all()) {
    if (session->has_player()) tell_shared(*session, zone);
  }
}

void SessionOutbox::announce(const SendConfig& send) {
  for (const auto& session : sessions_.all()) sessions_.tell(*session, SendChange{send});
}

}  // namespace reckon
