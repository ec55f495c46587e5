// What the client makes of each datagram: reliable messages, then the snapshot.
#include "client/client.h"

namespace reckon {
namespace {

/// While this many wait for the game, messages stay in the reliable stream, and the zone holds back the rest.
constexpr size_t kMaxEvents = 1024;
constexpr std::string_view kUnsound = "The server sent something that this client cannot read.";

}  // namespace

Client::Arrival Client::receive(const Address& from, Bytes datagram, Time arrived) {
  arrived = std::max(arrived + set_back_, now_);
  const Bytes payload = connection_.receive(from, datagram, arrived);
  if (payload.empty()) return {};
  BitReader bits(payload);
  const Channel::Arrival header = channel_.read(bits, arrived);
  if (header.rejection) return {};
  const Acks& acks = channel_.acks();
  loss_up_.update(acks.resolved_through(), acks.lost_outbound(), arrived);
  loss_down_.update(acks.newest_received(), acks.lost_inbound(), arrived);

  read_messages();
  const bool snapshot = status_ != Status::kEnded && bits.read_flag();
  // The packet has been acknowledged, so a snapshot that cannot be read would leave the view wrong for good.
  if (snapshot && (!stage_ || !read_snapshot(bits, header.rtt, arrived))) end(std::string(kUnsound));
  return {snapshot, header.rtt};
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
  const auto type = static_cast<MessageType>(bits.read(8));
  if (Farewell farewell; type == MessageType::kFarewell && decode(bits, farewell)) {
    end(std::move(farewell.reason));
  } else if (Welcome greeting; type == MessageType::kWelcome && !stage_ && decode(bits, greeting)) {
    welcome(greeting);
  } else if (type == MessageType::kGame) {
    const Bytes message = bits.read_bytes(bits.bits_left() / 8);
    events_.push_back({.type = ClientEvent::Type::kMessage, .message = {message.begin(), message.end()}});
  } else if (Cooldowns cooldowns; type == MessageType::kCooldowns && decode(bits, cooldowns)) {
    cooldowns_ = cooldowns.ticks;
    if (own_) own_->commands().set_table(cooldowns_);
  } else if (SharedChange change; type == MessageType::kShared && stage_ && decode(bits, change)) {
    stage_->set_shared(change.from, model().shared().read_exact(bits));
    if (own_) own_->replay(input_clock_.at(now_));
  } else if (CommandResult result; type == MessageType::kCommandResult && own_ && decode(bits, result)) {
    if (const auto issued = own_->resolve(result, input_clock_.at(now_))) {
      events_.push_back({result.ran ? ClientEvent::Type::kCommandConfirmed : ClientEvent::Type::kCommandTakenBack,
                         issued->serial, issued->command});
    }
  }
}

void Client::welcome(const Welcome& message) {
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
  stage_.emplace(cached, message.bounds);
  others_.emplace(model(), setup_.draws_others);
  entity_ = message.entity;
  newest_snapshot_ = message.tick;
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
    own_.emplace(*stage_, options, header, own_state_);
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
