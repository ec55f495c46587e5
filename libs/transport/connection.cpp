#include "transport/connection.h"

#include <utility>

namespace reckon {
namespace {

constexpr Duration kHandshakeInterval = 250ms;
/// Longer than the second between an idle player's packets, so that those are all it sends.
constexpr Duration kKeepAliveInterval = 1200ms;
/// The addresses take turns, so that one of an unreachable family costs half a second and not a time-out.
constexpr int kRequestsPerAddress = 2;
constexpr int kRequestsBeforeProbing = 3;
/// How many small probes show a narrow path: before the time-out, and at it.
constexpr int kAnswersToGiveUp = 8;
constexpr int kAnswersToBlame = 2;
/// Two connections on one token share its keys, so the second counts from where the first can never reach.
constexpr uint64_t kSecondSequence = uint64_t{1} << 60;

}  // namespace

Connection::Connection(Bytes token, const Cipher& cipher, DatagramSink& sink, Time now)
    : cipher_(cipher), sink_(sink), started_(now), last_heard_(now), next_send_(now) {
  std::optional<ConnectToken> parsed = parse_token(token);
  if (parsed && parsed->sealed.protocol_id == kProtocolId) {
    token_ = std::move(*parsed);
  } else {
    status_ = Status::kTokenInvalid;
  }
}

Bytes Connection::receive(const Address& from, Bytes datagram, Time now) {
  if (ended()) return {};
  const std::vector<Address>& servers = token_.terms.servers;
  const auto sender = std::ranges::find(servers, from);
  if (status_ == Status::kRequesting ? sender == servers.end() : from != server()) return {};
  if (status_ == Status::kRequesting) probe_.read_answer(datagram, token_);
  const std::optional<SealedPacket> packet = frame_packet(datagram, window_.newest());
  if (!packet || packet->type == PacketType::kResponse) return {};
  const OpenedPacket opened = open_packet(received_, *packet, window_, token_.terms.server_to_client, cipher_);
  if (opened.rejection) return {};

  if (status_ == Status::kConnected) {
    // Handshake packets have no replay protection, so they must not keep a connection alive.
    if (packet->type >= PacketType::kKeepAlive) last_heard_ = now;
    if (packet->type == PacketType::kDisconnect) status_ = Status::kClosed;
    if (packet->type == PacketType::kAddressCheck) send_packet(PacketType::kAddressCheck, opened.body);
    return packet->type == PacketType::kPayload ? opened.body : Bytes{};
  }
  if (packet->type == PacketType::kDenied) {
    status_ = Status::kDenied;
  } else if (packet->type == PacketType::kChallenge && status_ == Status::kRequesting) {
    std::ranges::copy(opened.body, challenge_.begin());
    server_index_ = sender - servers.begin();
    status_ = Status::kResponding;
    last_heard_ = next_send_ = now;
  } else if (packet->type == PacketType::kKeepAlive && status_ == Status::kResponding) {
    status_ = Status::kConnected;
    next_sequence_ += (BitReader(opened.body).read(32) + 1) << kIndexShift;
    last_heard_ = next_send_ = now;
  }
  return {};
}

void Connection::send(Bytes payload, Time now) {
  if (status_ != Status::kConnected) return;
  send_packet(PacketType::kPayload, payload);
  next_send_ = now + kKeepAliveInterval;
}

void Connection::update(Time now) {
  if (ended()) return;
  const bool timed_out = now - last_heard_ > token_.terms.timeout();
  if (status_ == Status::kRequesting && probe_.only_small_pass(timed_out ? kAnswersToBlame : kAnswersToGiveUp)) {
    status_ = Status::kNarrowPath;
  } else if (timed_out) {
    status_ = status_ == Status::kConnected ? Status::kTimedOut : Status::kNoAnswer;
  } else if (status_ != Status::kConnected) {
    update_handshake(now);
  } else if (now >= next_send_) {
    send_packet(PacketType::kKeepAlive, std::array<uint8_t, kKeepAliveBytes>{});
    next_send_ = now + kKeepAliveInterval;
  }
}

bool Connection::token_expired(Time now) const {
  return to_seconds(now - started_) >= static_cast<double>(token_.sealed.expires_unix_s - token_.created_unix_s);
}

void Connection::update_handshake(Time now) {
  if (token_expired(now)) {
    status_ = Status::kTokenExpired;
    return;
  }
  if (now < next_send_) return;
  next_send_ = now + kHandshakeInterval;
  if (status_ == Status::kResponding) {
    send_packet(PacketType::kResponse, challenge_);
    return;
  }
  server_index_ = requests_sent_++ / kRequestsPerAddress % token_.terms.servers.size();
  DatagramBuffer buffer;
  sink_.send(server(), write_request(buffer, token_.sealed));
  if (requests_sent_ <= kRequestsBeforeProbing) return;
  if (const Bytes probe = probe_.write(buffer, token_); !probe.empty()) sink_.send(server(), probe);
}

void Connection::close() {
  if (ended()) return;
  if (status_ != Status::kRequesting) {
    for (int copy = 0; copy < kDisconnectCopies; ++copy) send_packet(PacketType::kDisconnect, {});
  }
  status_ = Status::kClosed;
}

std::optional<Connection> Connection::try_elsewhere(Time now) {
  if (std::exchange(tried_elsewhere_, true) || token_expired(now)) return std::nullopt;
  Connection second = *this;
  // Only this family is known to be reachable.
  std::erase_if(second.token_.terms.servers,
                [&](const Address& other) { return other == server() || other.family != server().family; });
  if (second.token_.terms.servers.empty()) return std::nullopt;
  second.status_ = Status::kRequesting;
  second.server_index_ = 0;
  second.next_sequence_ = kSecondSequence;
  second.window_ = {};
  second.last_heard_ = second.next_send_ = now;
  second.requests_sent_ = 0;
  second.probe_ = {};
  return second;
}

void Connection::send_packet(PacketType type, Bytes body) {
  DatagramBuffer buffer;
  sink_.send(server(), seal_packet(buffer, type, next_sequence_++, body, token_.terms.client_to_server, cipher_));
}

}  // namespace reckon
