#include "fleet/admission/client_port.h"

#include "fleet/hosting/hosted_zone.h"

namespace reckon {
namespace {

/// A client in the lobby sends a keep-alive every 1.2 s.
constexpr Duration kLobbyTimeout = 5s;
/// Longer than a client takes to hear that its session has moved.
constexpr Duration kRelayFor = 2s;
constexpr Duration kTimeToHearWhy = 2s;
constexpr double kRelaysPerSecond = 150;
/// A client that still wants the connection, as beside a border, is given a token for another.
constexpr Duration kLongestInLobby = 5min;
constexpr double kUpdateSeconds = 0.1;

}  // namespace

ClientPort::ClientPort(const GameDefinition& game, Listener::Config config, const Cipher& cipher, Entropy& entropy,
                       DatagramSink& sink, const Clock& clock, const HostServices& host, const HostedZones& zones,
                       const Overload& overload)
    : clock_(clock),
      host_(host),
      zones_(zones),
      overload_(overload),
      listener_(std::move(config), cipher, entropy, *this, sink),
      connections_(listener_, clock, zones),
      lobby_(game, listener_, connections_, revocations_, host, zones) {}

// Each pass follows the pointers that the one before it fetched.
void ClientPort::prefetch_senders(std::span<const Datagram> datagrams) const {
  std::array<ConnectionTable::Playing, kPrefetchGroup> senders{};
  size_t count = 0;
  for (const Datagram& datagram : datagrams) {
    const std::optional<ConnectionId> connection = listener_.find(datagram.from);
    if (!connection) continue;
    listener_.prefetch(*connection);
    senders[count] = connections_.playing(*connection);
    if (senders[count].session != nullptr) reckon::prefetch(senders[count++].session, Session::kHotBytes);
  }
  for (const auto& [hosted, session] : std::span(senders).first(count)) {
    if (session->has_player())
      reckon::prefetch(&hosted->simulation().entities()[session->player], sizeof(EntityRecord));
    session->channel.acks().prefetch();
  }
  for (const auto& [hosted, session] : std::span(senders).first(count)) {
    if (session->has_player())
      reckon::prefetch(hosted->simulation().entities()[session->player].avatar.get(), sizeof(Timeline));
  }
}

void ClientPort::update(Time now, uint64_t unix_s) {
  listener_.update(now, unix_s);
  revocations_.forget_old(now);
  for (uint32_t index = 0; index < connections_.end(); ++index) {
    const ConnectionTable::State& state = connections_.state(ConnectionId{index});
    const bool in_lobby = std::holds_alternative<ConnectionTable::Waiting>(state) ||
                          std::holds_alternative<ConnectionTable::TurnedAway>(state);
    if (in_lobby && has_outstayed(ConnectionId{index}, now)) connections_.disconnect(ConnectionId{index});
    if (Session* parting = connections_.parting(ConnectionId{index})) send_last_messages(*parting, now);
  }
}

void ClientPort::send_last_messages(Session& session, Time now) {
  if (session.has_parted(now)) {
    connections_.disconnect(*session.connection);
    return;
  }
  session.budget.refill(session.channel.acks(), now, kUpdateSeconds);
  session.path.update(session.channel.acks(), now);
  std::array<uint8_t, kMaxPayloadBytes> buffer;
  // The first goes in any case, so that the client does not start looking for its zone.
  for (size_t size = 0; (size = session.budget.allowance(session.path.limit())) > 0;) {
    listener_.send(*session.connection, session.write_stream_payload(buffer, size, now), now);
    if (session.channel.stream().sendable() == 0) break;
  }
}

// Keep-alives alone must not hold a place: a session keeps one, and only for as long as it may be played.
bool ClientPort::has_outstayed(ConnectionId connection, Time now) {
  const ConnectionTable::Entry& client = connections_[connection];
  if (revocations_.ending_of(client.admission) != nullptr) connections_.turn_away(connection, now);
  const auto* turned_away = std::get_if<ConnectionTable::TurnedAway>(&connections_.state(connection));
  return now - listener_.last_heard(connection) > kLobbyTimeout ||
         (connections_.is_spare(connection) && now - client.left_at() > kRelayFor) ||
         now - std::max(client.connected, client.left_at()) > kLongestInLobby ||
         (turned_away != nullptr && now - turned_away->since > kTimeToHearWhy);
}

std::optional<Rejection> ClientPort::refuses(const UserData& user_data) {
  const std::optional<Admission> admission = Admission::from_user_data(user_data);
  if (!admission) return Rejection::kTokenInvalid;
  return refuse_connection(*admission, find_zone(zones_, admission->zone), overload_);
}

void ClientPort::on_connected(ConnectionId connection, const UserData& user_data, Time now) {
  connections_.open(connection, *Admission::from_user_data(user_data), now);
  lobby_.on_connected(connection);
  relay_limits_.resize(connections_.end());
  relay_limits_[static_cast<size_t>(connection)] = {};
}

std::optional<Rejection> ClientPort::on_payload(ConnectionId connection, Bytes payload, Time now) {
  BitReader bits(payload);
  const PayloadStart start = PayloadStart::read(bits);
  if (start.kind != PayloadKind::kLobby) return pass_on(connection, payload, now);
  if (static_cast<LobbyType>(start.tag) == LobbyType::kHello) lobby_.take_hello(connection, bits, now);
  if (static_cast<LobbyType>(start.tag) == LobbyType::kEnquiry) lobby_.take_enquiry(connection, bits, now);
  if (static_cast<LobbyType>(start.tag) == LobbyType::kGoodbye) take_goodbye(connection, payload, now);
  return std::nullopt;
}

std::optional<Rejection> ClientPort::pass_on(ConnectionId connection, Bytes payload, Time now) {
  const auto [hosted, session] = connections_.playing(connection);
  if (session != nullptr && (!hosted->is_frozen() || !session->has_player()))
    return hosted->zone().receive(*session, payload, now);
  if (Session* parting = connections_.parting(connection)) {
    BitReader bits(payload);
    return parting->owns_payload(bits) ? parting->read_channel(bits, now).rejection : Rejection::kNoSession;
  }

  // The session has left, or is about to. What the client sent before it knew goes after it.
  const auto& last = connections_[connection].last_session;
  const bool relayed = session != nullptr ? relay(connection, hosted->zone().id(), session->channel_id, payload)
                                          : last && now - last->left < kRelayFor &&
                                                relay(connection, last->zone, last->channel_id, payload);
  return relayed ? std::nullopt : std::optional(Rejection::kNoSession);
}

void ClientPort::take_goodbye(ConnectionId connection, Bytes payload, Time now) {
  // Its resume tokens would otherwise bring it back, with a new player.
  revocations_.add_goodbye(connections_[connection].admission, now);
  pass_on(connection, payload, now);
  const auto [hosted, session] = connections_.playing(connection);
  // A client that has sent last messages waits for the tick, and for the disconnect that comes with it.
  if (session != nullptr && !hosted->is_frozen() && session->leaving && session->leaves_after == 0)
    hosted->zone().lifecycle().remove(*session, Departure::kLeft, now);
}

bool ClientPort::relay(ConnectionId connection, ZoneId zone, uint64_t channel_id, Bytes payload) {
  RelayLimit& limit = relay_limits_[static_cast<size_t>(connection)];
  limit.payloads.refill(kRelaysPerSecond * to_seconds(clock_.now() - std::exchange(limit.refilled, clock_.now())));
  if (!limit.payloads.take()) return false;
  v1::PeerMessage message;
  const PlayerId player = connections_[connection].admission.player;
  HostedZone* hosted = find_zone(zones_, zone);
  const bool has_crossed = hosted != nullptr && hosted->zone().session_of(player) == nullptr;
  if (has_crossed) {
    const std::optional<uint32_t> cell = hosted->borders().ownership().forwarding(player);
    if (!cell) return false;
    zone = sibling(zone, *cell);
    // Not before its parcel.
    message.set_tick(hosted->simulation().tick().count);
  }
  message.set_to_zone(static_cast<uint64_t>(zone));
  message.mutable_payload()->set_player(static_cast<uint64_t>(player));
  message.mutable_payload()->set_epoch(channel_id);
  message.mutable_payload()->set_payload(payload.data(), payload.size());
  const bool is_behind_parcel = has_crossed && hosted->journal().is_holding();
  is_behind_parcel ? hosted->journal().send_when_safe(std::move(message)) : host_.route(std::move(message));
  return true;
}

void ClientPort::on_address_changed(ConnectionId connection) {
  Session* session = connections_.playing(connection).session;
  if (session == nullptr) return;
  // The new path may be narrower.
  session->path = {};
  ++host_.stats.resumes;
}

void ClientPort::on_disconnected(ConnectionId connection, bool timed_out) {
  if (const auto [hosted, session] = connections_.playing(connection); session != nullptr)
    hosted->zone().lifecycle().lose_connection(*session, timed_out, clock_.now());
  connections_.forget(connection);
}

void ClientPort::revoke(const google::protobuf::RepeatedPtrField<v1::Revocation>& revocations, Time now) {
  for (const v1::Revocation& revocation : revocations)
    revocations_.add(PlayerId{revocation.player()}, revocation.before_unix_ms(),
                     {revocation.for_rule_fault() ? EndCode::kRuleFault : EndCode::kKicked, revocation.reason()}, now);
  if (revocations.empty()) return;
  for (const auto& [id, hosted] : zones_) {
    // Every answer lists them, so the next reaches it here or on its new server.
    if (hosted->is_frozen()) continue;
    for (const auto& session : hosted->zone().sessions()) {
      const Ending* ending = session->has_player() ? revocations_.ending_of(session->admission) : nullptr;
      if (ending == nullptr || ending->code == EndCode::kLeft) continue;
      const Departure why = ending->code == EndCode::kRuleFault ? Departure::kRuleFault : Departure::kKicked;
      const bool skips_on_leave = std::ranges::any_of(revocations, [&](const v1::Revocation& each) {
        return each.skips_on_leave() && PlayerId{each.player()} == session->admission.player;
      });
      hosted->zone().lifecycle().dismiss(*session, why, ending->reason, now, !skips_on_leave);
    }
  }
}

}  // namespace reckon
