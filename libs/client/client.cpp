// The client's frame: its clocks, its ticks, what it sends and what it draws.
#include "client/client.h"

namespace reckon {
namespace {

constexpr Duration kConnectingInterval = 20ms;
/// Up to this much of a slow frame is played with the player's own input. Beyond it the zone has moved on.
constexpr Duration kMaxCatchUp = 150ms;
/// The zone may be some way into sending its snapshots when it gets to ours.
constexpr Duration kAckSlack = 20ms;
constexpr Duration kMaxJitterWait = 150ms;
/// The zone repairs a lost snapshot when it hears of it, so a quiet client does not wait for its next packet.
constexpr Duration kLossReportWait = 150ms;
constexpr Duration kLateFrameMemory = 1s;
constexpr size_t kReliableBytesPerPacket = 600;
/// The rest of the stream is kept for commands, and for what the client must say to move.
constexpr size_t kMaxGameBytesQueued = 52 * 1024;
constexpr Duration kLostAfter = 400ms;
/// A server that answers but does not have the zone may be about to be given it.
constexpr Duration kPatienceInLobby = 30s;

std::string describe(Connection::Status status) {
  switch (status) {
    case Connection::Status::kDenied:
      return "The server is full.";
    case Connection::Status::kNoAnswer:
      return "The server did not answer.";
    case Connection::Status::kTimedOut:
      return "The connection timed out.";
    case Connection::Status::kTokenExpired:
      return "The connect token expired.";
    case Connection::Status::kTokenInvalid:
      return "The connect token is not valid.";
    default:
      return "The server closed the connection.";
  }
}

}  // namespace

Client::Client(const Setup& setup, Bytes connect_token, Time now)
    : setup_(setup),
      now_(now),
      last_sent_(now - kConnectingInterval),
      last_heard_(now),
      links_(connect_token, setup.cipher, setup.sink, now) {
  if (setup.game.name.size() > kMaxNameBytes) end("The game's name is too long.");
}

// A crash, a changed address and a bad link all look the same from here, so all are met in one way: by asking every
// server that will listen. The zone's owner takes the session up again, and any other says where the owner is.
void Client::keep_in_touch() {
  const Duration silence = now_ - last_heard_;
  lost_ = !links_.has_active() || silence > std::max<Duration>(kLostAfter, stage_ ? 5 * model().rate().period() : 0s);
  links_.update(now_, lost_);
  if (!lost_) {
    const std::optional<Holding> news = links_.take_news();
    if (news && !enqueue(channel_.stream(), *news)) end("The server is not taking the client's messages.");
    return;
  }
  const Duration timeout = stage_ ? model().config().session.timeout : kPatienceInLobby;
  if (const auto ending = links_.exhausted()) {
    end(describe(*ending));
  } else if (silence > (links_.in_touch(now_) ? std::max(timeout, kPatienceInLobby) : timeout)) {
    end(describe(Connection::Status::kTimedOut));
  } else {
    links_.knock({kProtocolVersion, std::string(setup_.game.name), setup_.game.version, session_.zone, session_.term,
                  session_.channel_id, stage_ ? model().fingerprint() : 0, static_cast<uint32_t>(silence / 1ms)},
                 now_);
  }
}

void Client::update(Time now) {
  set_back_ = std::max(set_back_, now_ - now);
  now_ = now + set_back_;
  read_messages();
  if (status_ != Status::kEnded) keep_in_touch();
  if (status_ != Status::kPlaying) return;

  const TickRate& rate = model().rate();
  input_clock_.update(now_, rate, model().config().send.look_ahead);
  view_clock_.update(now_, rate, loss_down_.lost_lately(now_));
  due_ = rate.tick_at(input_clock_.at(now_));
  if (due_ - prediction().tick() > rate.ticks(kMaxCatchUp)) own_->skip_to(due_ - 1);
}

std::optional<uint16_t> Client::command(Command command) {
  if (status_ != Status::kPlaying) return std::nullopt;
  const std::optional<Commands::Issued> issued = own_->issue(command);
  if (!issued) return std::nullopt;
  const double delay_ticks =
      to_seconds(model().rate().time_of(issued->tick) - view_time_at(now_)) * model().rate().hz();
  const CommandRequest request{issued->serial, command.id, static_cast<uint32_t>(command.argument),
                               static_cast<uint16_t>(issued->tick.count),
                               static_cast<uint16_t>(std::clamp(delay_ticks * CommandRequest::kDelaySteps, 0.0, 6e4))};
  if (enqueue(channel_.stream(), request)) return issued->serial;
  own_->resolve({.serial = issued->serial}, input_clock_.at(now_));
  return std::nullopt;
}

void Client::tick(const Input& input) {
  assert(tick_due());
  const Acks& acks = channel_.acks();
  // One wild sample, after an outage, must not stop the resending.
  const RttEstimate& rtt = channel_.rtt();
  const Duration usual = std::min({rtt.pessimistic(), rtt.latest() + kMaxJitterWait, Duration(1s)});
  const bool overdue =
      acks.resolved_through() < acks.last_sent() && now_ - last_sent_ > usual + model().rate().period() + kAckSlack;
  const TickRate& rate = model().rate();
  if (input_clock_.at(now_) - rate.time_of(prediction().tick() + 1) > InputClock::frame_margin(rate))
    late_frame_ = now_;
  own_->step(input, {loss_up_.lost_lately(now_), overdue, !late_frame_ || now_ - *late_frame_ > kLateFrameMemory,
                     options.send_policy});
  message_credit_.tick();
  ticked_since_sent_ = true;
}

bool Client::send_message(Bytes message) {
  ReliableStream& stream = channel_.stream();
  const bool sent = status_ == Status::kPlaying && message.size() <= GameMessage::kMaxBytes &&
                    message_credit_.may_send() &&
                    stream.position().unacked.size() + message.size() <= kMaxGameBytesQueued &&
                    enqueue(stream, GameMessage{}, [&](BitWriter& bits) { bits.write_bytes(message); });
  if (sent) message_credit_.spend(1 + std::ssize(message));
  return sent;
}

bool Client::wants_packet() {
  if (status_ == Status::kPlaying) {
    const bool reports_loss =
        channel_.acks().lost_inbound() != losses_reported_ && now_ - last_sent_ >= kLossReportWait;
    return answer_due_ ||
           (ticked_since_sent_ && (own_->policy().wants_packet() || channel_.wants_packet(now_) || reports_loss));
  }
  return status_ == Status::kConnecting && now_ - last_sent_ >= kConnectingInterval &&
         (channel_.wants_packet(now_) || channel_.stream().owes_ack());
}

void Client::flush() {
  if (!links_.has_active() || !wants_packet()) return;
  std::array<uint8_t, kMaxPayloadBytes> buffer;
  BitWriter bits(buffer);
  const bool is_new = channel_.acks().resolved_through() == 0;
  PayloadStart::of(is_new ? PayloadKind::kTakeover : PayloadKind::kSession, session_.channel_id).write(bits);
  if (is_new) bits.write_u64(session_.channel_id);
  channel_.write(bits, kReliableBytesPerPacket, now_);
  if (status_ == Status::kPlaying) {
    write_inputs(bits, model().input(), own_->wants_state(), prediction().tick(), prediction().pending());
    own_->policy().sent();
  } else {
    write_inputs(bits, {}, false, {}, {});
  }
  links_.send(bits.written(), now_);
  last_sent_ = now_;
  ticked_since_sent_ = answer_due_ = false;
  losses_reported_ = channel_.acks().lost_inbound();
}

void Client::disconnect() { end("The player left."); }

void Client::end(std::string reason) {
  if (std::exchange(status_, Status::kEnded) == Status::kEnded) return;
  end_reason_ = std::move(reason);
  links_.close(now_);
}

Time Client::next_update() const {
  if (status_ != Status::kPlaying) return now_ - set_back_ + kConnectingInterval;
  const Duration wait = model().rate().time_of(prediction().tick() + 1) - input_clock_.at(now_);
  // The floor keeps a clock that is being slowed from asking to be woken ever sooner.
  return now_ - set_back_ + std::clamp<Duration>(wait, 1ms, model().rate().period());
}

LinkQuality Client::link() const {
  return {channel_.rtt().smoothed(), channel_.rtt().jitter(), loss_up_.share(), loss_down_.share()};
}

int64_t Client::ticks_until_ready(CommandId id) const {
  return own_->commands().ticks_until_ready(id, prediction().tick() + 1);
}

std::string_view Client::name_of(EntityId id) {
  // If the stream is full, it is asked again later.
  return names_.of(id, now_, [&](const NameRequest& request) { (void)enqueue(channel_.stream(), request); });
}

Time Client::view_time_at(Time steady) const {
  return options.interpolation ? view_clock_.at(steady) : model().rate().time_of(newest_snapshot_);
}

Motion Client::draw_self(Time now) const {
  if (!options.prediction) return model().player().motion(prediction().state_at(newest_snapshot_));
  Motion motion = model().player().motion(prediction().state());
  motion.position = own_->drawn_position(input_time(now));
  return motion;
}

std::span<const DrawnEntity> Client::draw_others(Time now) {
  if (!options.interpolation) {
    place_others(now);
  } else {
    drawn_.clear();
    others_->draw(view_time(now), drawn_);
  }
  if (options.prediction) {
    own_->projectiles().draw(input_time(now) - model().rate().period(), view_time(now), *others_, drawn_);
  }
  return drawn_;
}

std::span<const DrawnEntity> Client::place_others(Time now) {
  drawn_.clear();
  others_->place(view_time(now), drawn_);
  return drawn_;
}

}  // namespace reckon
