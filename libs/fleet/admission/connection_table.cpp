#include "fleet/admission/connection_table.h"

#include "fleet/hosting/hosted_zone.h"

namespace reckon {
namespace {

constexpr ptrdiff_t kMaxSessionsPerPlayer = 3;

}  // namespace

void ConnectionTable::open(ConnectionId connection, const Admission& admission, Time now) {
  const auto index = static_cast<size_t>(connection);
  states_.resize(std::max(states_.size(), index + 1));
  entries_.resize(states_.size());
  states_[index] = Waiting{};
  entries_[index] = {admission, now};
  const auto [entry, is_first] = by_session_.try_emplace({admission.player, admission.generation}, connection);
  const ConnectionId earlier = std::exchange(entry->second, connection);
  if (!is_first && playing(earlier).session == nullptr) disconnect(earlier);
  const auto oldest = by_session_.lower_bound({admission.player, 0});
  if (std::distance(oldest, by_session_.upper_bound({admission.player, UINT64_MAX})) > kMaxSessionsPerPlayer)
    by_session_.erase(oldest);
}

void ConnectionTable::forget(ConnectionId connection) {
  const Admission& admission = (*this)[connection].admission;
  if (!is_spare(connection)) by_session_.erase({admission.player, admission.generation});
  states_[static_cast<size_t>(connection)] = Closed{};
}

bool ConnectionTable::turn_away(ConnectionId connection, Time now) {
  if (!std::holds_alternative<Waiting>(state(connection))) return false;
  states_[static_cast<size_t>(connection)] = TurnedAway{now};
  return true;
}

bool ConnectionTable::is_spare(ConnectionId connection) const {
  const Admission& admission = (*this)[connection].admission;
  const auto newest = by_session_.find({admission.player, admission.generation});
  return newest == by_session_.end() || newest->second != connection;
}

std::optional<ConnectionId> ConnectionTable::connection_of(const Admission& admission) const {
  const auto found = by_session_.find({admission.player, admission.generation});
  if (found == by_session_.end()) return std::nullopt;
  const ConnectionId connection = found->second;
  const bool fits =
      playing(connection).session == nullptr && same_instance((*this)[connection].admission.zone, admission.zone);
  return fits ? std::optional(connection) : std::nullopt;
}

void ConnectionTable::assign(ConnectionId connection, ZoneId zone, Session& session) {
  assert(playing(connection).session == nullptr);
  states_[static_cast<size_t>(connection)] = Playing{find_zone(zones_, zone), &session};
}

void ConnectionTable::release(ConnectionId connection) {
  const auto [hosted, session] = playing(connection);
  entries_[static_cast<size_t>(connection)].last_session = {hosted->zone().id(), session->channel_id, clock_.now()};
  states_[static_cast<size_t>(connection)] = Waiting{};
}

void ConnectionTable::see_off(std::unique_ptr<Session> session) {
  const ConnectionId connection = *session->connection;
  release(connection);
  states_[static_cast<size_t>(connection)] = Parting{std::move(session)};
}

void ConnectionTable::disconnect(ConnectionId connection) {
  listener_.disconnect(connection);
  forget(connection);
}

}  // namespace reckon
