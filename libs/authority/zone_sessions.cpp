// How a session begins, changes connection, and ends.
#include "authority/zone.h"

namespace reckon {
namespace {

constexpr Duration kFarewellWait = 1s;

/// Two zones may start one for the same client at the same moment. Its tag differs from that of the client's last, so
/// that payloads still on their way cannot pass for new ones.
uint64_t next_epoch(uint64_t term, ZoneId zone, ServerKey server, uint64_t last_epoch) {
  Hash hash;
  for (const uint64_t part : {term, static_cast<uint64_t>(zone), uint64_t{static_cast<uint32_t>(server)}})
    hash.add(part);
  const uint64_t epoch = hash.value() | uint64_t{1} << 63;
  return low_bits(epoch ^ last_epoch, PayloadStart::kTagBits) == 0 ? epoch ^ 1 : epoch;
}

}  // namespace

Session& Zone::add_session(Admission admission, EntityIndex entity, Time now) {
  due_.reserve(std::bit_ceil(sessions_.size() + 1));
  Session& session =
      *sessions_.emplace_back(std::make_unique<Session>(std::move(admission), entity, model().config(), now));
  by_player_[session.admission.player] = &session;
  players_.push_back(session.admission.player);
  by_entity_.resize(std::max<size_t>(by_entity_.size(), entity + 1));
  by_entity_[entity] = &session;
  unsettled_ = true;
  return session;
}

Session& Zone::greet(ConnectionId connection, const Admission& admission, const Hello& hello, Time now) {
  Session* earlier = session_of(admission.player);
  const bool same_client = earlier != nullptr && earlier->admission.generation == admission.generation;
  const EntityRecord* record = earlier == nullptr ? nullptr : &simulation_.entities()[earlier->player];
  if (record == nullptr) {
    if (recorder_) recorder_->join({admission.player, admission.name, admission.team});
    record = &simulation_.join({admission.player, admission.name, admission.team});
  }
  // The client's own term may be ahead of this clock, but is not to be trusted far.
  uint64_t& term = papers(*record).term;
  term = std::max(term, std::min(hello.term, next_term(0, now + 1min)));
  if (same_client && earlier->has_channel() && earlier->channel_id == hello.channel_id) {
    attach(*earlier, connection, now);
    return *earlier;
  }

  // A client cannot shake off its limits by starting afresh.
  const auto limits = same_client
                          ? std::optional(std::tuple(earlier->packets, earlier->messages, earlier->message_credit,
                                                     earlier->reach.mintings, earlier->reach.refilled, earlier->doomed))
                          : std::nullopt;
  if (earlier != nullptr) {
    if (recorder_) recorder_->rejoin(record->index);
    simulation_.rejoin(record->index);
    unbind(*earlier);
    same_client ? erase(*earlier) : dismiss(*earlier, Departure::kReplaced, kReplacedReason, now);
  }
  Session& session = add_session(admission, record->index, now);
  session.channel_id = next_epoch(next_term(term, now), id_, server_, hello.channel_id);
  if (limits)
    std::tie(session.packets, session.messages, session.message_credit, session.reach.mintings, session.reach.refilled,
             session.doomed) = *limits;
  session.reach.tokens = hello.tokens;
  take_over(session, connection, true, now);
  post_welcome(session, hello.description);
  return session;
}

void Zone::attach(Session& session, ConnectionId connection, Time now) {
  const Acks& acks = session.channel.acks();
  session.channel = Channel(Acks::continuing(acks.last_sent(), acks.newest_received(), acks.rtt()),
                            session.channel.stream().position());
  session.view = {};
  session.own_state_due = true;
  session.own_state_repeats = {};
  session.budget = SendBudget(model().config(), now);
  session.meter = {};
  take_over(session, connection, false, now);
}

void Zone::take_over(Session& session, ConnectionId connection, bool afresh, Time now) {
  detach(session, now);
  uint64_t& term = papers(simulation_.entities()[session.player]).term;
  term = next_term(term, now);
  session.takeover = {term, session.channel_id, afresh, id_, server_};
  session.announcing = true;
  session.announced_after = session.channel.acks().last_sent();
  session.connection = connection;
  wire_.seat(connection, *this, &session);
  new_viewers_.push_back(session.player);
  reach_changed_ = true;
}

void Zone::detach(Session& session, Time now) {
  if (const auto connection = std::exchange(session.connection, std::nullopt)) wire_.seat(*connection, *this, nullptr);
  session.deadline = now + model().config().session.timeout;
  session.last_packet.reset();
  unsettled_ = true;
}

void Zone::unbind(Session& session) {
  by_entity_[session.player] = nullptr;
  by_player_.erase(session.admission.player);
  std::erase(players_, session.admission.player);
  session.phase = Session::Phase::kParting;
}

void Zone::dismiss(Session& session, Departure why, const std::string& reason, Time now) {
  if (session.has_player()) {
    unbind(session);
    if (recorder_) recorder_->leave(session.player);
    simulation_.leave(session.player);
  }
  tell(session, Farewell{reason.substr(0, Farewell::kMaxBytes)});
  session.deadline = now + (session.connection ? kFarewellWait : 0s);
  unsettled_ = true;
  ++stats_.departures.of(why);
}

void Zone::remove(Session& session, Departure why) {
  if (session.has_player()) dismiss(session, why, "", {});
  erase(session);
}

void Zone::erase(Session& session) {
  if (session.connection) wire_.seat(*session.connection, *this, nullptr);
  std::erase_if(sessions_, [&](const auto& other) { return other.get() == &session; });
}

void Zone::end_overdue_sessions(Time now) {
  for (size_t i = sessions_.size(); i-- > 0;) {
    Session& session = *sessions_[i];
    if (session.phase == Session::Phase::kPlaying && session.connection && !session.doomed) continue;
    if (session.doomed && session.has_player()) {
      const bool flooding = session.doomed == Departure::kFlooding;
      dismiss(session, *session.doomed, flooding ? "The client sent too much." : "The client fell too far behind.",
              now);
    } else if (now >= session.deadline || (!session.has_player() && session.channel.stream().all_acked())) {
      const std::optional<ConnectionId> connection = session.connection;
      remove(session, Departure::kTimedOut);
      if (connection) wire_.disconnect(*connection);
    }
  }
}

void Zone::close(const std::string& reason, Time now) {
  while (!sessions_.empty()) {
    Session& session = *sessions_.back();
    if (session.has_player()) dismiss(session, Departure::kZoneClosed, reason, now);
    const std::optional<ConnectionId> connection = session.connection;
    if (const Bytes payload = connection ? snapshots_.write(session, now, 1) : Bytes{}; !payload.empty()) {
      wire_.send(*connection, payload, now);
    }
    erase(session);
    if (connection) wire_.disconnect(*connection);
  }
}

}  // namespace reckon
