// What the client makes of each datagram: who has its session, then reliable messages, then the snapshot.
#include "client/client.h"

namespace reckon {
namespace {

/// While this many wait for the game, messages stay in the reliable stream, and the zone holds back the rest.
constexpr size_t kMaxEvents = 1024;
constexpr std::string_view kUnsound = "The server sent something that this client cannot read.";

}  // namespace

Client::Arrival Client::receive(const Address& from, Bytes datagram, Time arrived) {
  if (status_ == Status::kEnded) return {};
  arrived = std::max(arrived + set_back_, now_);
  const auto [link, payload] = links_.receive(from, datagram, arrived);
  if (payload.empty()) return {};
  BitReader bits(payload);
  const PayloadStart start = PayloadStart::read(bits);
  if (start.kind == PayloadKind::kLobby) {
    read_lobby(*link, static_cast<LobbyType>(start.tag), bits, arrived);
    return {};
  }
  if (start.kind == PayloadKind::kTakeover ? !read_takeover(*link, bits) : start.kind != PayloadKind::kSession)
    return {};
  if (!links_.is_active(link) || start != PayloadStart::of(start.kind, session_.channel_id)) return {};
  const Channel::Arrival header = channel_.read(bits, arrived);
  if (header.rejection) return {};
  last_heard_ = arrived;
  const Acks& acks = channel_.acks();
  loss_up_.update(acks.resolved_through(), acks.lost_outbound(), arrived);
  loss_down_.update(acks.newest_received(), acks.lost_inbound(), arrived);
  read_messages();

  const bool snapshot = status_ != Status::kEnded && bits.read_flag();
  const Tick before = newest_snapshot_;
  // The packet has been acknowledged, so a snapshot that cannot be read would leave the view wrong for good.
  if (snapshot && (!stage_ || !read_snapshot(bits, header.rtt, arrived))) end(std::string(kUnsound));
  return {snapshot && newest_snapshot_ != before, header.rtt};
}

void Client::read_lobby(Links::Link& link, LobbyType type, BitReader& bits, Time arrived) {
  if (!lost_) return;
  if (Turnaway turnaway; type == LobbyType::kTurnaway && decode(bits, turnaway)) {
    end(std::move(turnaway.reason));
  } else if (RedirectPart part; type == LobbyType::kRedirectPart && decode(bits, part)) {
    links_.follow_redirect(link, std::move(part), arrived);
  }
}

bool Client::read_takeover(Links::Link& link, BitReader& bits) {
  Takeover takeover;
  if (!decode(bits, takeover) || takeover.term < session_.term) return false;
  if (takeover.term == session_.term) return takeover.channel_id == session_.channel_id;
  const bool continues = takeover.channel_id == session_.channel_id;
  // It carries on a channel that this client has given up.
  if (!continues && !takeover.afresh) return false;

  const ZoneId before = std::exchange(session_, takeover).zone;
  links_.activate(link, takeover.server);
  answer_due_ = true;
  if (others_) others_->start_afresh();
  if (!continues) start_channel_afresh();
  if (status_ != Status::kPlaying) return true;
  own_->policy().hurry();
  if (events_.size() < 2 * kMaxEvents) {
    events_.push_back({.type = continues ? ClientEvent::Type::kMoved : ClientEvent::Type::kRecovered,
                       .crossed_border = takeover.zone != before});
  }
  return true;
}

void Client::start_channel_afresh() {
  channel_ = {};
  loss_up_ = loss_down_ = {};
  losses_reported_ = 0;
  links_.start_afresh();
  while (own_ && !own_->commands().unanswered().empty())
    resolve({.serial = own_->commands().unanswered().front().serial});
}

void Client::read_messages() {
  while (status_ != Status::kEnded && events_.size() < kMaxEvents) {
    const Bytes message = channel_.stream().next_message();
    BitReader bits(message);
    if (!message.empty()) handle_message(bits);
    if (!bits.ok() || channel_.stream().broken()) end(std::string(kUnsound));
    if (message.empty()) return;
  }
}

void Client::handle_message(BitReader& bits) {
  const auto type = static_cast<ReliableType>(bits.read(8));
  if (Farewell farewell; type == ReliableType::kFarewell && decode(bits, farewell)) {
    end(std::move(farewell.reason));
  } else if (Welcome greeting; type == ReliableType::kWelcome && decode(bits, greeting)) {
    welcome(greeting);
  } else if (type == ReliableType::kGame || type == ReliableType::kNotice) {
    const Bytes message = bits.read_bytes(bits.bits_left() / 8);
    events_.push_back({.type = type == ReliableType::kGame ? ClientEvent::Type::kMessage : ClientEvent::Type::kNotice,
                       .message = {message.begin(), message.end()}});
  } else if (Cooldowns cooldowns; type == ReliableType::kCooldowns && decode(bits, cooldowns)) {
    cooldowns_ = cooldowns.ticks;
    if (own_) own_->commands().set_table(cooldowns_);
  } else if (SharedChange change; type == ReliableType::kShared && stage_ && decode(bits, change)) {
    stage_->set_shared(change.from, model().shared().read_exact(bits));
    if (own_) own_->replay(input_clock_.at(now_));
  } else if (CommandResult result; type == ReliableType::kCommandResult && own_ && decode(bits, result)) {
    resolve(result);
  } else if (SendChange send; type == ReliableType::kSendChange && stage_ && decode(bits, send)) {
    stage_->set_send(send.config);
  } else if (ResumeToken pass; type == ReliableType::kResumeToken && decode(bits, pass)) {
    links_.keep(std::move(pass), now_);
  } else if (Wanted wanted; type == ReliableType::kWanted && decode(bits, wanted)) {
    links_.want(std::move(wanted.servers));
  } else if (Name name; type == ReliableType::kName && decode(bits, name)) {
    names_.learn(std::move(name));
  }
}

void Client::resolve(const CommandResult& result) {
  if (const auto issued = own_->resolve(result, input_clock_.at(now_))) {
    events_.push_back({result.ran ? ClientEvent::Type::kCommandConfirmed : ClientEvent::Type::kCommandTakenBack,
                       issued->serial, issued->command});
  }
}

void Client::welcome(const Welcome& message) {
  entity_ = message.entity;
  answer_due_ = true;
  if (stage_ && message.description.empty()) {
    // Snapshots give only the low bits of their tick, and a crash may have lost many.
    newest_snapshot_ = std::max(newest_snapshot_, message.tick);
    return;
  }
  std::shared_ptr<const Model> own_copy;
  std::shared_ptr<const Model>& cached = setup_.model_cache != nullptr ? *setup_.model_cache : own_copy;
  if (!cached || !std::ranges::equal(cached->description(), message.description)) {
    const auto described = Model::from_description(setup_.game, message.description);
    if (!described) {
      end("This client cannot play the server's game: " + described.error().message + ".");
      return;
    }
    cached = *described;
  }
  change_model(cached, message.tick);
  newest_snapshot_ = message.tick;
}

// The player goes on from where it is, with the inputs that the zone has not confirmed.
void Client::change_model(const std::shared_ptr<const Model>& next, Tick tick) {
  std::optional<OwnPlayer::Keepsake> kept;
  if (own_) kept = own_->keepsake();
  if (kept && model().rate().hz() != next->rate().hz()) {
    kept = {.confirmed = tick, .own = {.state = prediction().state()}};
    due_ = tick;
  }
  own_.reset();
  others_.reset();
  stage_.emplace(next);
  others_.emplace(model(), setup_.draws_others);
  if (!kept) return;
  own_.emplace(*stage_, options, *kept);
  own_->commands().set_table(cooldowns_);
}

bool Client::read_snapshot(BitReader& bits, std::optional<Duration> rtt, Time arrived) {
  const SnapshotHeader header = read_header(bits, newest_snapshot_);
  const bool exact = bits.read_flag();
  if (exact) read_own_state(bits, model(), header.tick, own_state_);
  if (!bits.ok() || header.confirmed < Tick{} || !others_->read_records(bits, header.tick)) return false;
  newest_snapshot_ = header.tick;

  const Time tick_time = model().rate().time_of(header.tick);
  view_clock_.add_sample(tick_time, arrived);
  if (rtt || !input_clock_.ready()) {
    input_clock_.add_sample(tick_time + header.late, arrived, rtt.value_or(channel_.rtt().smoothed()));
  }

  if (own_) {
    own_->reconcile(header, exact ? &own_state_ : nullptr, input_clock_.at(now_));
  } else if (exact) {
    own_.emplace(*stage_, options, OwnPlayer::Keepsake{.confirmed = header.confirmed, .own = own_state_});
    own_->commands().set_table(cooldowns_);
    status_ = Status::kPlaying;
  }
  return true;
}

std::optional<ClientEvent> Client::next_event() {
  if (events_.empty()) return std::nullopt;
  ClientEvent event = std::move(events_.front());
  events_.pop_front();
  return event;
}

}  // namespace reckon
