#include "transport/listener.h"

#include <utility>

#include "transport/path_probe.h"

namespace reckon {
namespace {

constexpr Duration kServerKeepAliveInterval = 250ms;
/// For a connection that is only kept ready, as each client's to its standby is. A client gives one up after 2 s.
constexpr Duration kIdleKeepAliveInterval = 850ms;
constexpr Duration kIdleConnectionAfter = 2s;
constexpr Duration kAddressCheckInterval = 30ms;

/// The bits above these tell a token's second connection from its first.
uint32_t index_in(const SealedPacket& packet) { return static_cast<uint32_t>((packet.sequence >> kIndexShift) - 1); }

}  // namespace

Listener::Listener(Config config, const Cipher& cipher, Entropy& entropy, Events& events, DatagramSink& sink)
    : config_(std::move(config)),
      cipher_(cipher),
      entropy_(entropy),
      events_(events),
      sink_(sink),
      handshakes_(cipher, entropy) {}

std::optional<Rejection> Listener::receive(const Address& from, Bytes datagram, Time now) {
  if (datagram.size() > kMaxDatagramBytes) return Rejection::kOversized;
  if (!datagram.empty() && datagram[0] == 0) return receive_request(from, datagram, now);
  if (!datagram.empty() && datagram[0] == kProbePrefix)
    return answer_probe(from, datagram, config_.token_keys, unix_s_, cipher_, sink_);
  const std::optional<SealedPacket> packet = frame_packet(datagram);
  if (!packet || packet->type < PacketType::kResponse) return Rejection::kMalformed;
  if (packet->type == PacketType::kResponse) return receive_response(from, *packet, now);
  const std::optional<ConnectionId> known = find(from);
  if (known) {
    const std::optional<Rejection> rejection = receive_connected(*known, *packet, now);
    // A NAT may give one client the address that another has just lost.
    const bool is_anothers = (rejection == Rejection::kForged || rejection == Rejection::kReplayed) &&
                             index_in(*packet) != static_cast<uint32_t>(*known);
    return is_anothers && receive_from_new_address(from, *packet, now) != Rejection::kUnknownSender ? std::nullopt
                                                                                                    : rejection;
  }
  if (packet->type == PacketType::kDisconnect) return Rejection::kAlreadyDisconnected;
  return receive_from_new_address(from, *packet, now);
}

// What the packet holds counts at once. Nothing but the check is sent there until the client shows that it can be
// reached there, so nobody can aim a session's snapshots at a third party.
std::optional<Rejection> Listener::receive_from_new_address(const Address& from, const SealedPacket& packet, Time now) {
  const uint32_t index = index_in(packet);
  if (index >= connections_.size() || !connections_[index].open) return Rejection::kUnknownSender;
  const auto id = static_cast<ConnectionId>(index);
  DatagramBuffer buffer;
  const OpenedPacket opened = open_packet(buffer, packet, at(id).window, at(id).receive_key, cipher_);
  if (opened.rejection) return Rejection::kUnknownSender;
  check_address(id, from, packet.type == PacketType::kAddressCheck ? opened.body : Bytes{}, now);
  return packet.type == PacketType::kPayload ? events_.on_payload(id, opened.body, now) : std::nullopt;
}

void Listener::check_address(ConnectionId id, const Address& from, Bytes answer, Time now) {
  Connection& connection = at(id);
  if (from == connection.new_address && std::ranges::equal(answer, connection.check)) {
    forget_address(id);
    connection.address = std::exchange(connection.new_address, {});
    by_address_[from] = id;
    connection.last_heard = now;
    events_.on_address_changed(id);
    return;
  }
  if (now - connection.checked < kAddressCheckInterval) return;
  connection.checked = now;
  if (std::exchange(connection.new_address, from) != from) entropy_.fill(connection.check);
  DatagramBuffer buffer;
  sink_.send(from, seal_packet(buffer, PacketType::kAddressCheck, connection.next_sequence++, connection.check,
                               connection.send_key, cipher_));
}

std::optional<Rejection> Listener::receive_request(const Address& from, Bytes datagram, Time now) {
  SealedToken sealed;
  if (const auto rejection = read_request(datagram, sealed)) return rejection;
  if (sealed.expires_unix_s <= unix_s_) return Rejection::kTokenExpired;
  std::optional<PrivateToken> token;
  for (const Key& key : config_.token_keys) {
    if (!token) token = open_token(sealed, key, cipher_);
  }
  if (!token) return Rejection::kTokenInvalid;
  if (std::ranges::find_first_of(token->terms.servers, config_.public_addresses) == token->terms.servers.end()) {
    return Rejection::kWrongServer;
  }
  if (by_address_.contains(from)) return Rejection::kAlreadyConnected;
  if (const auto rejection = handshakes_.claim(from, sealed)) return rejection;
  if (const auto rejection = turn_away(from, *token)) return rejection;
  return handshakes_.challenge(from, sealed, std::move(*token), now, sink_);
}

std::optional<Rejection> Listener::receive_response(const Address& from, const SealedPacket& packet, Time now) {
  if (by_address_.contains(from)) return Rejection::kAlreadyConnected;
  const auto answer = handshakes_.answer(from, packet);
  if (const auto* rejection = std::get_if<Rejection>(&answer)) return *rejection;
  const PrivateToken& token = *std::get_if<PrivateToken>(&answer);
  if (const auto rejection = turn_away(from, token)) return rejection;
  open(from, token, now);
  return std::nullopt;
}

std::optional<Rejection> Listener::turn_away(const Address& from, const PrivateToken& token) {
  if (client_ids_.contains(token.client_id)) return Rejection::kAlreadyConnected;
  const std::optional<Rejection> refusal =
      connection_count() >= config_.max_connections ? Rejection::kServerFull : events_.refuses(token.user_data);
  if (refusal) handshakes_.deny(from, token.terms.server_to_client, sink_);
  return refusal;
}

std::optional<Rejection> Listener::receive_connected(ConnectionId id, const SealedPacket& packet, Time now) {
  Connection& connection = at(id);
  DatagramBuffer buffer;
  const OpenedPacket opened = open_packet(buffer, packet, connection.window, connection.receive_key, cipher_);
  if (opened.rejection) return opened.rejection;
  connection.last_heard = now;
  connection.confirmed = true;
  if (packet.type == PacketType::kPayload) {
    connection.last_used = now;
    return events_.on_payload(id, opened.body, now);
  }
  if (packet.type == PacketType::kDisconnect) {
    release(id);
    events_.on_disconnected(id, false);
  }
  return std::nullopt;
}

void Listener::open(const Address& from, const PrivateToken& token, Time now) {
  if (free_.empty()) {
    free_.push_back(static_cast<ConnectionId>(connections_.size()));
    connections_.emplace_back();
  }
  const ConnectionId id = free_.back();
  free_.pop_back();
  // The random start, in the lower half of the range, keeps nonces fresh if this token is used again after a restart.
  at(id) = {.open = true,
            .address = from,
            .send_key = token.terms.server_to_client,
            .next_sequence = entropy_.draw<uint64_t>() >> 2,
            .last_heard = now,
            .receive_key = token.terms.client_to_server,
            .timeout = token.terms.timeout(),
            .client_id = token.client_id,
            .last_used = now};
  by_address_[from] = id;
  client_ids_.insert(token.client_id);
  send_keep_alive(id, now, sink_);
  events_.on_connected(id, token.user_data, now);
}

// Another connection may have moved there since.
void Listener::forget_address(ConnectionId id) {
  if (find(at(id).address) == id) by_address_.erase(at(id).address);
}

void Listener::release(ConnectionId id) {
  forget_address(id);
  client_ids_.erase(at(id).client_id);
  at(id) = {};
  free_.push_back(id);
}

void Listener::send(ConnectionId id, Bytes payload, Time now, DatagramSink& sink, SequenceForm form) {
  Connection& connection = at(id);
  assert(connection.open);
  if (!connection.confirmed) send_keep_alive(id, now, sink);
  send_packet(connection, PacketType::kPayload, payload, sink, form);
  connection.last_sent = now;
}

void Listener::disconnect(ConnectionId id) {
  assert(at(id).open);
  for (int copy = 0; copy < kDisconnectCopies; ++copy) send_packet(at(id), PacketType::kDisconnect, {}, sink_);
  release(id);
}

void Listener::update(Time now, uint64_t unix_s) {
  if (unix_s != unix_s_) handshakes_.forget_expired(now, unix_s);
  unix_s_ = unix_s;
  for (uint32_t index = 0; index < connections_.size(); ++index) {
    const ConnectionId id{index};
    if (!at(id).open) continue;
    const bool is_idle = now - at(id).last_used > kIdleConnectionAfter;
    if (now - at(id).last_heard > at(id).timeout) {
      disconnect(id);
      events_.on_disconnected(id, true);
    } else if (now - at(id).last_sent >= (is_idle ? kIdleKeepAliveInterval : kServerKeepAliveInterval)) {
      send_keep_alive(id, now, sink_);
    }
  }
}

void Listener::send_packet(Connection& connection, PacketType type, Bytes body, DatagramSink& sink, SequenceForm form) {
  DatagramBuffer buffer;
  sink.send(connection.address,
            seal_packet(buffer, type, connection.next_sequence++, body, connection.send_key, cipher_, form));
}

void Listener::send_keep_alive(ConnectionId id, Time now, DatagramSink& sink) {
  std::array<uint8_t, kKeepAliveBytes> body{};
  BitWriter bits(body);
  bits.write(static_cast<uint32_t>(id), 32);
  bits.write(config_.max_connections, 32);
  send_packet(at(id), PacketType::kKeepAlive, body, sink);
  at(id).last_sent = now;
}

}  // namespace reckon
