#include "client/connection/session_connection.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "transport/acks.h"
#include "transport/connection.h"
#include "transport/rtt.h"
#include "wire/codec.h"

namespace reckon {
namespace {

/// The zone may be some way into sending its snapshots when it gets to ours.
constexpr Duration kAckSlack = 20ms;
constexpr Duration kMaxJitterWait = 150ms;
/// The zone repairs a lost snapshot when it hears of it, so a quiet client does not wait for its next packet.
constexpr Duration kLossReportWait = 150ms;
constexpr size_t kReliableBytesPerPacket = 600;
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

SessionConnection::SessionConnection(const GameDefinition& game, Bytes connect_token, const Cipher& cipher,
                                     DatagramSink& sink, Time now)
    : game_name_(game.name),
      game_version_(game.version),
      links_(connect_token, cipher, sink, now),
      last_sent_(now - kConnectingInterval),
      last_heard_(now) {
  if (game_name_.size() > kMaxNameBytes) end("The game's name is too long.", now);
}

SessionConnection::Received SessionConnection::receive(const Address& from, Bytes datagram, Time arrived, Time now) {
  if (ended()) return {};
  const auto [link, payload] = links_.receive(from, datagram, arrived);
  if (payload.empty()) return {};
  BitReader bits(payload);
  const PayloadStart start = PayloadStart::read(bits);
  if (start.kind == PayloadKind::kLobby) {
    read_lobby(*link, static_cast<LobbyType>(start.tag), bits, arrived, now);
    return {};
  }

  Received received;
  if (start.kind == PayloadKind::kTakeover) {
    Takeover takeover;
    if (!decode(bits, takeover) || !accepts(takeover)) return {};
    if (takeover.term > takeover_.term) received.move = follow(*link, takeover);
  } else if (start.kind != PayloadKind::kSession) {
    return {};
  }
  if (!links_.is_active(link) || start != PayloadStart::of(start.kind, takeover_.channel_id)) return received;

  const Channel::Arrival header = channel_.read(bits, arrived);
  if (header.rejection) return received;
  last_heard_ = arrived;
  const Acks& acks = channel_.acks();
  loss_up_.update(acks.resolved_through(), acks.lost_outbound(), arrived);
  loss_down_.update(acks.newest_received(), acks.lost_inbound(), arrived);
  received.body = bits;
  received.rtt = header.rtt;
  return received;
}

void SessionConnection::read_lobby(Links::Link& link, LobbyType type, BitReader& bits, Time arrived, Time now) {
  if (!searching()) return;
  if (Turnaway turnaway; type == LobbyType::kTurnaway && decode(bits, turnaway)) {
    end(std::move(turnaway.reason), now);
  } else if (RedirectPart part; type == LobbyType::kRedirectPart && decode(bits, part)) {
    links_.follow_redirect(link, std::move(part), arrived);
  }
}

bool SessionConnection::accepts(const Takeover& takeover) const {
  if (takeover.term < takeover_.term) return false;
  if (takeover.channel_id == takeover_.channel_id) return true;
  // Unless it starts afresh, it carries on a channel that this client has given up.
  return takeover.term > takeover_.term && takeover.afresh;
}

SessionConnection::Move SessionConnection::follow(Links::Link& link, const Takeover& takeover) {
  const Move move{.kept_channel = takeover.channel_id == takeover_.channel_id,
                  .crossed_border = takeover.zone != takeover_.zone};
  takeover_ = takeover;
  links_.activate(link, takeover.server);
  owes_answer_ = true;
  if (!move.kept_channel) {
    channel_ = {};
    loss_up_ = loss_down_ = {};
    losses_reported_ = 0;
    links_.start_afresh();
  }
  return move;
}

void SessionConnection::handle_message(ReliableType type, BitReader& bits, Time now) {
  if (Farewell farewell; type == ReliableType::kFarewell && decode(bits, farewell)) {
    end(std::move(farewell.reason), now);
  } else if (ResumeToken token; type == ReliableType::kResumeToken && decode(bits, token)) {
    links_.keep(std::move(token), now);
  } else if (Wanted wanted; type == ReliableType::kWanted && decode(bits, wanted)) {
    links_.want(std::move(wanted.servers));
  }
}

void SessionConnection::update(Time now, const Model* model) {
  if (ended()) return;
  const Duration lost_after = std::max<Duration>(kLostAfter, model != nullptr ? 5 * model->rate().period() : 0s);
  phase_ = !links_.has_active() || now - last_heard_ > lost_after ? Phase::kSearching : Phase::kInTouch;
  links_.update(now, searching());
  if (searching()) {
    update_searching(now, model);
  } else {
    update_in_touch(now);
  }
}

void SessionConnection::update_in_touch(Time now) {
  const std::optional<Holding> news = links_.take_news();
  if (news && !enqueue(channel_.stream(), *news)) end("The server is not taking the client's messages.", now);
}

// A crash, a changed address and a bad link all look the same from here, so all are met in one way: by asking every
// server that will listen. The zone's owner takes the session up again, and any other says where the owner is.
void SessionConnection::update_searching(Time now, const Model* model) {
  const Duration silence = now - last_heard_;
  const Duration timeout = model != nullptr ? model->config().session.timeout : kPatienceInLobby;
  if (const auto ending = links_.exhausted()) {
    end(describe(*ending), now);
  } else if (silence > (links_.any_answering(now) ? std::max(timeout, kPatienceInLobby) : timeout)) {
    end(describe(Connection::Status::kTimedOut), now);
  } else {
    links_.send_hello(
        {kProtocolVersion, game_name_, game_version_, takeover_.zone, takeover_.term, takeover_.channel_id,
         model != nullptr ? model->fingerprint() : 0, static_cast<uint32_t>(silence / 1ms)},
        now);
  }
}

void SessionConnection::end(std::string reason, Time now) {
  if (std::exchange(phase_, Phase::kEnded) == Phase::kEnded) return;
  end_reason_ = std::move(reason);
  links_.close(now);
}

void SessionConnection::write_start(BitWriter& bits, Time now) {
  const bool is_new = channel_.acks().resolved_through() == 0;
  PayloadStart::of(is_new ? PayloadKind::kTakeover : PayloadKind::kSession, takeover_.channel_id).write(bits);
  if (is_new) bits.write_u64(takeover_.channel_id);
  channel_.write(bits, kReliableBytesPerPacket, now);
}

void SessionConnection::send_payload(Bytes payload, Time now) {
  links_.send(payload, now);
  last_sent_ = now;
  owes_answer_ = false;
  losses_reported_ = channel_.acks().lost_inbound();
}

bool SessionConnection::wants_packet_while_connecting(Time now) const {
  return now - last_sent_ >= kConnectingInterval && (channel_.wants_packet(now) || channel_.stream().owes_ack());
}

bool SessionConnection::wants_packet_while_playing(Time now) const {
  const bool reports_loss = channel_.acks().lost_inbound() != losses_reported_ && now - last_sent_ >= kLossReportWait;
  return channel_.wants_packet(now) || reports_loss;
}

bool SessionConnection::ack_overdue(Time now, Duration tick_period) const {
  const Acks& acks = channel_.acks();
  // One wild sample, after an outage, must not stop the resending.
  const RttEstimate& rtt = channel_.rtt();
  const Duration usual = std::min({rtt.pessimistic(), rtt.latest() + kMaxJitterWait, Duration(1s)});
  return acks.resolved_through() < acks.last_sent() && now - last_sent_ > usual + tick_period + kAckSlack;
}

LinkQuality SessionConnection::quality() const {
  return {channel_.rtt().smoothed(), channel_.rtt().jitter(), loss_up_.share(), loss_down_.share()};
}

}  // namespace reckon
