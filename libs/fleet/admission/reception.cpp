#include "fleet/admission/reception.h"

namespace reckon {
namespace {

/// A client in the lobby sends a keep-alive every 1.2 s.
constexpr Duration kLobbyTimeout = 5s;
/// Longer than a client takes to hear that its session has moved.
constexpr Duration kRelayFor = 2s;
constexpr Duration kTimeToHearWhy = 2s;
constexpr ptrdiff_t kMaxSessionsPerPlayer = 3;
constexpr double kRelaysPerSecond = 150;
/// A client that still wants the connection, as beside a border, is given a pass for another.
constexpr Duration kLongestInLobby = 5min;

}  // namespace

Reception::Reception(const GameDefinition& game, Listener::Config config, const Cipher& cipher, Entropy& entropy,
                     DatagramSink& sink, const Clock& clock, Premises& premises, const HostedZones& zones,
                     const Overload& overload)
    : game_(game),
      clock_(clock),
      premises_(premises),
      zones_(zones),
      overload_(overload),
      listener_(std::move(config), cipher, entropy, *this, sink) {}

// Each pass follows the pointers that the one before it fetched.
void Reception::prefetch_senders(std::span<const Datagram> datagrams) const {
  std::array<Seat, kPrefetchGroup> seats{};
  size_t count = 0;
  for (const Datagram& datagram : datagrams) {
    const std::optional<ConnectionId> connection = listener_.find(datagram.from);
    if (!connection) continue;
    listener_.prefetch(*connection);
    seats[count] = seats_[static_cast<size_t>(*connection)];
    if (seats[count].session != nullptr) reckon::prefetch(seats[count++].session, Session::kHotBytes);
  }
  for (const auto& [hosted, session] : std::span(seats).first(count)) {
    if (session->has_player())
      reckon::prefetch(&hosted->simulation().entities()[session->player], sizeof(EntityRecord));
    session->channel.acks().prefetch();
  }
  for (const auto& [hosted, session] : std::span(seats).first(count)) {
    if (session->has_player())
      reckon::prefetch(hosted->simulation().entities()[session->player].avatar.get(), sizeof(Timeline));
  }
}

void Reception::update(Time now, uint64_t unix_s) {
  listener_.update(now, unix_s);
  revocations_.forget_old(now);
  for (uint32_t index = 0; index < seats_.size(); ++index) {
    if (seats_[index].session != nullptr || !visitors_[index]) continue;
    if (has_outstayed(ConnectionId{index}, now)) disconnect(ConnectionId{index});
  }
}

// Keep-alives alone must not hold a place: a session keeps one, and only for as long as it may be played.
bool Reception::has_outstayed(ConnectionId connection, Time now) {
  Visitor& visitor = visitor_of(connection);
  if (!visitor.turned_away && revocations_.reason_against(visitor.admission) != nullptr) visitor.turned_away = now;
  const auto newest = by_session_.find({visitor.admission.player, visitor.admission.generation});
  const bool is_spare = newest == by_session_.end() || newest->second != connection;
  return now - listener_.last_heard(connection) > kLobbyTimeout || (is_spare && now - visitor.left_at > kRelayFor) ||
         now - std::max(visitor.connected, visitor.left_at) > kLongestInLobby ||
         (visitor.turned_away && now - *visitor.turned_away > kTimeToHearWhy);
}

HostedZone* Reception::zone_at(ZoneId zone) const {
  const auto found = zones_.find(zone);
  return found == zones_.end() ? nullptr : found->second.get();
}

std::optional<ConnectionId> Reception::connection_of(const Admission& admission) const {
  const auto found = by_session_.find({admission.player, admission.generation});
  if (found == by_session_.end()) return std::nullopt;
  const auto index = static_cast<size_t>(found->second);
  const bool fits = seats_[index].session == nullptr && same_instance(visitors_[index]->admission.zone, admission.zone);
  return fits ? std::optional(found->second) : std::nullopt;
}

std::optional<Rejection> Reception::refuses(const UserData& user_data) {
  const std::optional<Admission> admission = Admission::from_user_data(user_data);
  if (!admission) return Rejection::kTokenInvalid;
  const HostedZone* hosted = zone_at(admission->zone);
  // A player who is playing already adds no load.
  if (admission->resumes || hosted == nullptr || hosted->zone().session_of(admission->player) != nullptr)
    return std::nullopt;
  if (!hosted->simulation().has_room()) return Rejection::kServerFull;
  if (overload_.level() == Overload::Level::kRefusing) return Rejection::kOverloaded;
  return std::nullopt;
}

void Reception::on_connected(ConnectionId connection, const UserData& user_data, Time now) {
  const auto index = static_cast<size_t>(connection);
  seats_.resize(std::max(seats_.size(), index + 1));
  visitors_.resize(seats_.size());
  const Admission& admission = visitors_[index].emplace(Visitor{*Admission::from_user_data(user_data), now}).admission;
  const auto [entry, is_first] = by_session_.try_emplace({admission.player, admission.generation}, connection);
  const ConnectionId earlier = std::exchange(entry->second, connection);
  if (!is_first && seat_of(earlier).session == nullptr) disconnect(earlier);
  const auto oldest = by_session_.lower_bound({admission.player, 0});
  if (std::distance(oldest, by_session_.upper_bound({admission.player, UINT64_MAX})) > kMaxSessionsPerPlayer)
    by_session_.erase(oldest);
}

std::optional<Rejection> Reception::on_payload(ConnectionId connection, Bytes payload, Time now) {
  const auto [hosted, session] = seat_of(connection);
  BitReader bits(payload);
  const PayloadStart start = PayloadStart::read(bits);
  if (start.kind == PayloadKind::kLobby) {
    if (static_cast<LobbyType>(start.tag) == LobbyType::kHello) take_hello(connection, bits, now);
    if (static_cast<LobbyType>(start.tag) == LobbyType::kGoodbye) take_goodbye(connection);
    return std::nullopt;
  }
  if (session != nullptr && !hosted->stopped) return hosted->zone().receive(*session, payload, now);

  // The session has left, or is about to. What the client sent before it knew goes after it.
  Visitor& visitor = visitor_of(connection);
  const bool relayed = session != nullptr ? relay(visitor, hosted->zone().id(), session->channel_id, payload)
                                          : now - visitor.left_at < kRelayFor &&
                                                relay(visitor, visitor.left_zone, visitor.left_epoch, payload);
  return relayed ? std::nullopt : std::optional(Rejection::kNoSession);
}

void Reception::take_goodbye(ConnectionId connection) {
  if (const auto [hosted, session] = seat_of(connection); session != nullptr)
    hosted->zone().remove(*session, Departure::kLeft);
  // Its passes would otherwise bring it back, with a new player.
  revocations_.add_goodbye(visitor_of(connection).admission, clock_.now());
}

bool Reception::relay(Visitor& visitor, ZoneId zone, uint64_t epoch, Bytes payload) {
  visitor.relays.refill(kRelaysPerSecond * to_seconds(clock_.now() - std::exchange(visitor.relayed_at, clock_.now())));
  if (!visitor.relays.take()) return false;
  v1::PeerMessage message;
  const PlayerId player = visitor.admission.player;
  if (HostedZone* hosted = zone_at(zone); hosted != nullptr && hosted->zone().session_of(player) == nullptr) {
    const std::optional<uint32_t> cell = hosted->rivals().forwarding(player);
    if (!cell) return false;
    zone = sibling(zone, *cell);
    // Not before its parcel.
    message.set_tick(hosted->simulation().tick().count);
  }
  message.set_to_zone(static_cast<uint64_t>(zone));
  message.mutable_payload()->set_player(static_cast<uint64_t>(player));
  message.mutable_payload()->set_epoch(epoch);
  message.mutable_payload()->set_payload(payload.data(), payload.size());
  premises_.route(std::move(message));
  return true;
}

void Reception::on_disconnected(ConnectionId connection, bool timed_out) {
  if (const auto [hosted, session] = seat_of(connection); session != nullptr) {
    Zone& zone = hosted->zone();
    // The client may have been taken up by another server, which may yet fail.
    timed_out || !session->has_player() ? zone.remove(*session, Departure::kTimedOut)
                                        : zone.detach(*session, clock_.now());
  }
  forget(connection);
}

void Reception::seat(ConnectionId connection, Zone& zone, Session* session) {
  Visitor& visitor = visitor_of(connection);
  const Seat before = std::exchange(seat_of(connection), {session != nullptr ? zone_at(zone.id()) : nullptr, session});
  if (session != nullptr) {
    assert(before.session == nullptr);
    visitor.was_seated = true;
    visitor.turned_away.reset();
    return;
  }
  visitor.left_zone = zone.id();
  visitor.left_epoch = before.session->channel_id;
  visitor.left_at = clock_.now();
}

void Reception::disconnect(ConnectionId connection) {
  listener_.disconnect(connection);
  forget(connection);
}

void Reception::forget(ConnectionId connection) {
  const Admission& admission = visitor_of(connection).admission;
  const auto entry = by_session_.find({admission.player, admission.generation});
  if (entry != by_session_.end() && entry->second == connection) by_session_.erase(entry);
  visitors_[static_cast<size_t>(connection)].reset();
}

void Reception::edit_mirror(const Zone& zone, uint32_t home_cell, const v1::Edit& edit) {
  zone_at(zone.id())->edit_mirror(home_cell, edit);
}

void Reception::revoke(const google::protobuf::RepeatedPtrField<v1::Revocation>& revocations, Time now) {
  for (const v1::Revocation& revocation : revocations)
    revocations_.add(PlayerId{revocation.player()}, revocation.before_unix_ms(), revocation.reason(), now);
  if (revocations.empty()) return;
  for (const auto& [id, hosted] : zones_) {
    if (hosted->stopped) continue;
    for (const auto& session : hosted->zone().sessions()) {
      const std::string* reason = session->has_player() ? revocations_.reason_against(session->admission) : nullptr;
      if (reason != nullptr) hosted->zone().dismiss(*session, Departure::kKicked, *reason, now);
    }
  }
}

}  // namespace reckon
