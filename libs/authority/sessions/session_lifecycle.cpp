#include "authority/sessions/session_lifecycle.h"

#include "authority/history/saved_channel.h"

namespace reckon {
namespace {

constexpr Duration kFarewellWait = 1s;

/// Two zones may start one for the same client at the same moment. Its tag differs from that of the client's last, so
/// that payloads still on their way cannot pass for new ones.
uint64_t next_channel_id(uint64_t term, ZoneId zone, ServerKey server, uint64_t last_id) {
  Hash hash;
  for (const uint64_t part : {term, static_cast<uint64_t>(zone), uint64_t{static_cast<uint32_t>(server)}})
    hash.add(part);
  const uint64_t id = hash.value() | uint64_t{1} << 63;
  return low_bits(id ^ last_id, PayloadStart::kTagBits) == 0 ? id ^ 1 : id;
}

}  // namespace

SessionLifecycle::SessionLifecycle(const Parts& parts)
    : zone_(parts.zone),
      server_(parts.server),
      sessions_(parts.sessions),
      outbox_(parts.outbox),
      simulation_(parts.simulation),
      replicator_(parts.replicator),
      terms_(parts.terms),
      wire_(parts.wire),
      stats_(parts.stats) {}

Session* SessionLifecycle::greet(ConnectionId connection, const Admission& admission, const Hello& hello, Time now) {
  Session* earlier = sessions_.of(admission.player);
  const bool same_client = earlier != nullptr && earlier->admission.generation == admission.generation;
  const EntityRecord* record = earlier == nullptr ? nullptr : &simulation_.entities()[earlier->player];
  if (record == nullptr) {
    record = simulation_.join({admission.player, admission.name, admission.team});
    if (record == nullptr) return nullptr;
  }
  // The client's own term may be ahead of this clock, but is not to be trusted far.
  uint64_t& term = terms_[*record];
  term = std::max(term, std::min(hello.term, next_term(0, now + 1min)));
  if (same_client && earlier->has_channel() && earlier->channel_id == hello.channel_id) {
    attach(*earlier, connection, now);
    return earlier;
  }

  // A client cannot shake off its limits by starting afresh.
  const auto limits = same_client
                          ? std::optional(std::tuple(earlier->packets, earlier->messages, earlier->message_credit,
                                                     earlier->reach.mintings, earlier->reach.refilled, earlier->ending))
                          : std::nullopt;
  if (earlier != nullptr) {
    simulation_.rejoin(record->index);
    sessions_.unbind(*earlier);
    same_client ? erase(*earlier) : dismiss(*earlier, Departure::kReplaced, kReplacedReason, now);
  }
  Session& session = sessions_.add(admission, record->index, simulation_.model().config(), now);
  session.channel_id = next_channel_id(next_term(term, now), zone_, server_, hello.channel_id);
  if (limits)
    std::tie(session.packets, session.messages, session.message_credit, session.reach.mintings, session.reach.refilled,
             session.ending) = *limits;
  session.reach.tokens = hello.tokens;
  take_over(session, connection, true, now);
  outbox_.welcome(session, simulation_.state(), hello.description);
  return &session;
}

void SessionLifecycle::attach_if_connected(Session& session, Time now) {
  const std::optional<ConnectionId> connection = wire_.connection_of(session.admission);
  if (connection && session.has_channel()) attach(session, *connection, now);
}

void SessionLifecycle::attach(Session& session, ConnectionId connection, Time now) {
  const Acks& acks = session.channel.acks();
  session.channel = Channel(Acks::continuing(acks.last_sent(), acks.newest_received(), acks.rtt()),
                            session.channel.stream().position());
  session.view = {};
  session.own_state_due = true;
  session.own_state_repeats = {};
  session.budget = SendBudget(simulation_.model().config(), now);
  session.meter = {};
  take_over(session, connection, false, now);
}

void SessionLifecycle::take_over(Session& session, ConnectionId connection, bool afresh, Time now) {
  detach(session, now);
  uint64_t& term = terms_[simulation_.entities()[session.player]];
  term = next_term(term, now);
  session.takeover = {term, session.channel_id, afresh, zone_, server_};
  session.announcing = true;
  session.announced_after = session.channel.acks().last_sent();
  session.connection = connection;
  wire_.assign(connection, zone_, session);
  replicator_.add_viewer(session.player);
  sessions_.note_reach_changed();
}

void SessionLifecycle::detach(Session& session, Time now) {
  if (const auto connection = std::exchange(session.connection, std::nullopt)) wire_.release(*connection);
  session.deadline = now + simulation_.model().config().session.timeout;
  session.last_packet.reset();
  sessions_.set_unsettled(true);
}

void SessionLifecycle::dismiss(Session& session, Departure why, const std::string& reason, Time now) {
  if (session.has_player()) {
    sessions_.unbind(session);
    simulation_.leave(session.player);
  }
  sessions_.tell(session, Farewell{reason.substr(0, Farewell::kMaxBytes)});
  session.deadline = now + (session.connection ? kFarewellWait : 0s);
  sessions_.set_unsettled(true);
  ++stats_.departures.of(why);
}

void SessionLifecycle::remove(Session& session, Departure why) {
  if (session.has_player()) dismiss(session, why, "", {});
  erase(session);
}

void SessionLifecycle::end_by_rules(Time now) {
  // One player's on_leave() may end another's session.
  while (simulation_.take_has_endings()) {
    for (const auto& session : sessions_.all()) {
      const std::optional<Ending> ending =
          session->has_player() ? simulation_.entities()[session->player].avatar->ending : std::nullopt;
      if (!ending) continue;
      dismiss(*session, ending->code == EndCode::kRuleFault ? Departure::kRuleFault : Departure::kEndedByRules,
              ending->reason, now);
    }
  }
}

void SessionLifecycle::end_overdue(Time now) {
  for (size_t i = sessions_.all().size(); i-- > 0;) {
    Session& session = *sessions_.all()[i];
    if (session.phase == Session::Phase::kPlaying && session.connection && !session.ending) continue;
    if (session.ending && session.has_player()) {
      const bool flooding = session.ending == Departure::kFlooding;
      dismiss(session, *session.ending, flooding ? "The client sent too much." : "The client fell too far behind.",
              now);
    } else if (now >= session.deadline || (!session.has_player() && session.channel.stream().all_acked())) {
      const std::optional<ConnectionId> connection = session.connection;
      remove(session, Departure::kTimedOut);
      if (connection) wire_.disconnect(*connection);
    }
  }
}

void SessionLifecycle::close_all(const std::string& reason, Time now) {
  while (!sessions_.all().empty()) {
    Session& session = *sessions_.all().back();
    if (session.has_player()) dismiss(session, Departure::kZoneClosed, reason, now);
    const std::optional<ConnectionId> connection = session.connection;
    if (connection) replicator_.send(session, now, 1);
    erase(session);
    if (connection) wire_.disconnect(*connection);
  }
}

void SessionLifecycle::restore(const v1::SavedPlayer& saved, EntityIndex entity, Time now) {
  Session& session = sessions_.add({zone_, PlayerId{saved.id()}, saved.name(), saved.team(), saved.generation(), true},
                                   entity, simulation_.model().config(), now);
  if (!saved.has_channel()) return;
  load_channel(saved.channel(), session);
  outbox_.bring_up_to_date(session, simulation_.state());
}

void SessionLifecycle::forget(Session& session) {
  sessions_.unbind(session);
  erase(session);
}

void SessionLifecycle::erase(Session& session) {
  if (session.connection) wire_.release(*session.connection);
  sessions_.erase(session);
}

}  // namespace reckon
