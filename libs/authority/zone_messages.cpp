// The reliable messages of a zone's sessions, in both directions.
#include "authority/zone.h"

namespace reckon {
namespace {

/// The round trip, the client's lead, and the most that it draws others behind.
Duration plausible_rewind(const RttEstimate& rtt, const TickRate& rate) {
  return rtt.pessimistic() + 2 * rate.period() + std::max<Duration>(4 * rate.period(), 60ms);
}

}  // namespace

void Zone::read_messages(Session& session) {
  ReliableStream& stream = session.channel.stream();
  for (Bytes message; session.message_credit.may_read() && !(message = stream.next_message()).empty();)
    handle_message(session, message);
  if (stream.broken()) session.doomed = Departure::kFlooding;
}

void Zone::handle_message(Session& session, Bytes message) {
  if (session.doomed || !session.has_player()) return;
  BitReader bits(message);
  const auto type = static_cast<ReliableType>(bits.read(8));
  CommandRequest request;
  const bool is_command = type == ReliableType::kCommandRequest && decode(bits, request);
  // Commands have a limit of their own, which follows their cooldowns.
  if (message.size() > 1 + GameMessage::kMaxBytes || (!is_command && !session.messages.take())) {
    session.doomed = Departure::kFlooding;
  } else if (type == ReliableType::kGame) {
    session.message_credit.spend(std::ssize(message));
    if (recorder_) recorder_->message(session.player, message.subspan(1));
    simulation_.receive_message(session.player, message.subspan(1));
  } else if (is_command) {
    const Duration plausible = plausible_rewind(session.channel.rtt(), model().rate());
    if (recorder_) recorder_->command(session.player, request, plausible);
    simulation_.receive_command(session.player, request, plausible);
    if (simulation_.entities()[session.player].avatar->commands.flooding()) session.doomed = Departure::kFlooding;
  } else if (Holding holding; type == ReliableType::kHolding && decode(bits, holding)) {
    std::vector<ServerKey>& passes = session.reach.tokens;
    for (const ServerKey server : holding.spent) {
      if (const auto spent = std::ranges::find(passes, server); spent != passes.end()) passes.erase(spent);
    }
    session.reach.connected = std::move(holding.connected);
    reach_changed_ = true;
  } else if (NameRequest wish; type == ReliableType::kNameRequest && decode(bits, wish)) {
    answer(session, wish);
  }
}

// Only for one that the client can see: otherwise the answer would give away who is near.
void Zone::answer(Session& session, const NameRequest& request) {
  const EntityRecord* record = simulation_.entities().find(request.entity);
  if (record == nullptr) return;
  const auto holds_it = [&](const Slot& slot) {
    return slot.entity == record->index && slot.phase != Slot::Phase::kFree && slot.phase != Slot::Phase::kLeaving &&
           session.view.histories[&slot - session.view.slots.data()].generation ==
               publisher_.stamp(slot.entity).generation;
  };
  if (record->index != session.player && std::ranges::none_of(session.view.slots, holds_it)) return;
  const std::string& name = record->avatar ? record->avatar->name : papers(*record).name;
  if (!name.empty()) tell(session, Name{request.entity, name});
}

void Zone::post_welcome(Session& session, uint64_t description_held) {
  const EntityRecord& record = simulation_.entities()[session.player];
  const Bytes description = description_held == model().fingerprint() ? Bytes{} : model().description();
  tell(session, Welcome{record.entity.id, simulation_.tick(), {description.begin(), description.end()}});
  cooldowns_changed(record);
  post_shared(session);
  tell(session, SendChange{simulation_.stage().send()});
  session.description = model().fingerprint();
  session.phase = Session::Phase::kWelcoming;
  session.welcome_ends_at = session.channel.stream().bytes_queued_ever();
}

void Zone::post_shared(Session& session) {
  const Tick from = simulation_.tick() + 1;
  tell(session, SharedChange{from},
       [&](BitWriter& bits) { model().shared().write_exact(bits, *simulation_.stage().world(from).shared); });
}

void Zone::set_send(const SendConfig& send) {
  if (send == simulation_.stage().send()) return;
  if (recorder_) recorder_->set_send(send);
  simulation_.set_send(send);
  for (const auto& session : sessions_) tell(*session, SendChange{send});
}

void Zone::broadcast(std::string_view text) {
  for (const auto& session : sessions_)
    tell(*session, Notice{}, [&](BitWriter& bits) { bits.write_bytes(bytes_of(text)); });
}

void Zone::command_resolved(const EntityRecord& player, const CommandResult& result) {
  ++(result.ran ? stats_.commands_run : stats_.commands_dropped);
  if (Session* session = session_of(player.index)) tell(*session, result);
}

void Zone::cooldowns_changed(const EntityRecord& player) {
  if (Session* session = session_of(player.index)) tell(*session, Cooldowns{player.avatar->commands.table()});
}

void Zone::message(const EntityRecord& player, Bytes message) {
  if (Session* session = session_of(player.index)) {
    tell(*session, GameMessage{}, [&](BitWriter& bits) { bits.write_bytes(message); });
  }
}

void Zone::mirror_edited(const EntityRecord& mirror, const v1::Edit& edit) {
  wire_.edit_mirror(*this, papers(mirror).home, edit);
}

}  // namespace reckon
