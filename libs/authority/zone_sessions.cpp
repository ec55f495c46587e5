// How a session begins and ends, and the reliable messages in between.
#include "authority/zone.h"

namespace reckon {
namespace {

constexpr Duration kFarewellWait = 1s;

/// The round trip, the client's lead, and the most that it draws others behind.
Duration plausible_rewind(const RttEstimate& rtt, const TickRate& rate) {
  return rtt.pessimistic() + 2 * rate.period() + std::max<Duration>(4 * rate.period(), 60ms);
}

std::optional<std::string> incompatibility(const Hello& hello, const GameDefinition& game) {
  if (hello.protocol_version != kProtocolVersion) {
    return "This server speaks protocol " + std::to_string(kProtocolVersion) + ", and the client speaks protocol " +
           std::to_string(hello.protocol_version) + ".";
  }
  if (hello.game != game.name) return "This server runs another game: " + std::string(game.name) + ".";
  if (hello.game_version != game.version) {
    return "This server runs version " + std::to_string(game.version) + " of the game, and the client is version " +
           std::to_string(hello.game_version) + ".";
  }
  return std::nullopt;
}

}  // namespace

void Zone::post_or_doom(Session& session, const auto& message, auto&&... append) {
  if (!post(session.channel.stream(), message, append...)) session.doomed = Departure::kBacklog;
}

Session& Zone::admit(ConnectionId connection, Admission admission, Time now) {
  due_.reserve(std::bit_ceil(sessions_.size() + 1));
  return *sessions_.emplace_back(
      std::make_unique<Session>(connection, std::move(admission), simulation_.model().config(), now));
}

void Zone::handle_message(Session& session, Bytes message, Time now) {
  if (session.doomed || session.phase == Session::Phase::kParting) return;
  BitReader bits(message);
  const auto type = static_cast<MessageType>(bits.read(8));
  // Commands have a limit of their own, which follows their cooldowns.
  if (type != MessageType::kCommandRequest && !session.messages.take()) {
    session.doomed = Departure::kFlooding;
    return;
  }
  if (session.phase == Session::Phase::kGreeting) {
    if (Hello hello; type == MessageType::kHello && decode(bits, hello)) greet(session, hello, now);
  } else if (type == MessageType::kGame) {
    if (recorder_) recorder_->message(session.player, message.subspan(1));
    simulation_.receive_message(session.player, message.subspan(1));
  } else if (CommandRequest request; type == MessageType::kCommandRequest && decode(bits, request)) {
    const Duration plausible = plausible_rewind(session.channel.rtt(), simulation_.model().rate());
    if (recorder_) recorder_->command(session.player, request, plausible);
    simulation_.receive_command(session.player, request, plausible);
    if (simulation_.entities()[session.player].avatar->commands.flooding()) session.doomed = Departure::kFlooding;
  }
}

void Zone::greet(Session& session, const Hello& hello, Time now) {
  const Model& model = simulation_.model();
  const PlayerId player = session.admission.player;
  if (const auto reason = incompatibility(hello, model.definition())) {
    dismiss(session, Departure::kIncompatible, *reason, now);
    return;
  }
  if (!simulation_.has_room() && !has_player(player)) {
    dismiss(session, Departure::kFull, "The zone is full.", now);
    return;
  }

  if (const auto here = by_player_.find(player); here != by_player_.end()) {
    Session& earlier = *here->second;
    session.player = earlier.player;
    earlier.phase = Session::Phase::kGreeting;
    dismiss(earlier, Departure::kReplaced, "This player has connected from somewhere else.", now);
    if (recorder_) recorder_->rejoin(session.player);
    simulation_.rejoin(session.player);
  } else {
    if (recorder_) recorder_->join(player, session.admission.name);
    session.player = simulation_.join(player, session.admission.name).index;
    players_.push_back(player);
  }
  session.phase = Session::Phase::kWelcoming;
  by_player_[player] = &session;
  by_entity_.resize(std::max<size_t>(by_entity_.size(), session.player + 1));
  by_entity_[session.player] = &session;

  const EntityRecord& record = simulation_.entities()[session.player];
  post_or_doom(session, Welcome{record.entity.id,
                                simulation_.tick(),
                                id_,
                                simulation_.stage().bounds(),
                                {model.description().begin(), model.description().end()}});
  cooldowns_changed(record);
  post_shared(session);
  session.welcome_ends_at = session.channel.stream().bytes_queued_ever();
}

void Zone::dismiss(Session& session, Departure why, const std::string& reason, Time now) {
  release_player(session);
  post_or_doom(session, Farewell{reason});
  session.phase = Session::Phase::kParting;
  session.deadline = now + kFarewellWait;
  ++stats_.departures.of(why);
}

void Zone::release_player(Session& session) {
  if (!session.has_player()) return;
  by_entity_[session.player] = nullptr;
  by_player_.erase(session.admission.player);
  std::erase(players_, session.admission.player);
  if (recorder_) recorder_->leave(session.player);
  simulation_.leave(session.player);
}

void Zone::remove(Session& session, Departure why) {
  if (session.phase != Session::Phase::kParting) ++stats_.departures.of(why);
  release_player(session);
  std::erase_if(sessions_, [&](const auto& other) { return other.get() == &session; });
}

void Zone::end_overdue_sessions(Time now, Wire& wire) {
  for (size_t i = sessions_.size(); i-- > 0;) {
    Session& session = *sessions_[i];
    if (session.phase == Session::Phase::kPlaying && !session.doomed) continue;
    const bool parting = session.phase == Session::Phase::kParting;
    if (session.doomed && !parting) {
      const bool flooding = session.doomed == Departure::kFlooding;
      dismiss(session, *session.doomed, flooding ? "The client sent too much." : "The client fell too far behind.",
              now);
    } else if (now >= session.deadline || (parting && session.channel.stream().all_acked())) {
      wire.disconnect(session.connection);
      remove(session, Departure::kTimedOut);
    }
  }
}

void Zone::close(const std::string& reason, Time now, Wire& wire) {
  while (!sessions_.empty()) {
    Session& session = *sessions_.back();
    if (session.phase != Session::Phase::kParting) dismiss(session, Departure::kZoneClosed, reason, now);
    if (const Bytes payload = snapshots_.write(session, now, 1); !payload.empty()) {
      wire.send(session.connection, payload, now);
    }
    wire.disconnect(session.connection);
    sessions_.pop_back();
  }
}

void Zone::post_shared(Session& session) {
  const Tick from = simulation_.tick() + 1;
  post_or_doom(session, SharedChange{from}, [&](BitWriter& bits) {
    simulation_.model().shared().write_exact(bits, *simulation_.stage().world(from).shared);
  });
}

void Zone::command_resolved(const EntityRecord& player, const CommandResult& result) {
  ++(result.ran ? stats_.commands_run : stats_.commands_dropped);
  if (Session* session = session_of(player.index)) post_or_doom(*session, result);
}

void Zone::cooldowns_changed(const EntityRecord& player) {
  if (Session* session = session_of(player.index)) post_or_doom(*session, Cooldowns{player.avatar->commands.table()});
}

void Zone::message(const EntityRecord& player, Bytes message) {
  if (Session* session = session_of(player.index)) {
    post_or_doom(*session, GameMessage{}, [&](BitWriter& bits) { bits.write_bytes(message); });
  }
}

}  // namespace reckon
