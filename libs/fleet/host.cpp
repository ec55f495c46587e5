#include "fleet/host.h"

namespace reckon {
namespace {

constexpr Duration kUpkeepInterval = 100ms;
constexpr size_t kPrefetchGroup = 8;

}  // namespace

Host::Host(const ServerGame& game, Listener::Config config, const Cipher& cipher, Entropy& entropy, const Clock& clock,
           DatagramSink& sink)
    : game_(game),
      entropy_(entropy),
      clock_(clock),
      sink_(sink),
      listener_(std::move(config), cipher, entropy, *this, *this),
      next_upkeep_(clock.now()) {}

void Host::open_zone(ZoneId id, const std::shared_ptr<const Model>& model, uint32_t cell,
                     std::unique_ptr<RecordingSink> recording) {
  assert(!zones_.contains(id) && cell < model->config().world.cell_count());
  const ZoneSeed seed{cell, entropy_.draw<uint64_t>(), model->rate().tick_at(clock_.now())};
  zones_[id] = std::make_unique<Zone>(id, game_, model, seed, stats_, std::move(recording));
}

void Host::close_zone(ZoneId id, const std::string& reason) {
  const auto found = zones_.find(id);
  if (found == zones_.end()) return;
  found->second->close(reason, clock_.now(), *this);
  zones_.erase(found);
}

void Host::receive(std::span<const Datagram> datagrams) {
  for (size_t i = 0; i < datagrams.size(); ++i) {
    if (i % kPrefetchGroup == 0) prefetch_senders(datagrams.subspan(i, std::min(kPrefetchGroup, datagrams.size() - i)));
    const auto& [from, bytes, arrived] = datagrams[i];
    ++stats_.packets_in;
    stats_.bytes_in += bytes.size();
    if (const auto rejection = listener_.receive(from, bytes, arrived)) ++stats_.rejected.of(*rejection);
  }
}

// Each pass follows the pointers that the one before it fetched.
void Host::prefetch_senders(std::span<const Datagram> datagrams) const {
  std::array<Seat, kPrefetchGroup> seats{};
  size_t count = 0;
  for (const Datagram& datagram : datagrams) {
    const std::optional<ConnectionId> connection = listener_.find(datagram.from);
    if (!connection) continue;
    listener_.prefetch(*connection);
    seats[count] = seats_[static_cast<size_t>(*connection)];
    reckon::prefetch(seats[count++].session, Session::kHotBytes);
  }
  for (const auto& [zone, session] : std::span(seats).first(count)) {
    if (session->has_player()) reckon::prefetch(&zone->simulation().entities()[session->player], sizeof(EntityRecord));
    session->channel.acks().prefetch();
  }
  for (const auto& [zone, session] : std::span(seats).first(count)) {
    if (session->has_player())
      reckon::prefetch(zone->simulation().entities()[session->player].avatar.get(), sizeof(Timeline));
  }
}

void Host::add_receive_time(Duration spent) {
  stats_.phase_seconds.of(TickPhase::kReceive) += to_seconds(spent);
  receive_time_ += spent;
  overload_.add_work(spent);
}

void Host::run(uint64_t unix_s) {
  const Time start = clock_.now();
  bool ticked = false;
  for (const auto& [id, zone] : zones_) ticked = run_zone(*zone) || ticked;
  if (start >= next_upkeep_) {
    listener_.update(start, unix_s);
    next_upkeep_ = start + kUpkeepInterval;
  }
  const Time end = clock_.now();
  if (ticked) stats_.tick_duration.add(to_seconds(end - start + std::exchange(receive_time_, {})));
  overload_.add_work(end - start);
  overload_.review(end);
}

// A server that has fallen behind catches up without sending the snapshots between, for one period at most, and skips
// the rest. So lateness never makes more work than it already has.
bool Host::run_zone(Zone& zone) {
  const Simulation& simulation = zone.simulation();
  const TickRate& rate = simulation.model().rate();
  const Time start = clock_.now();
  const Tick due = rate.tick_at(start);
  if (due <= simulation.tick()) return false;

  stats_.tick_overruns += due - simulation.tick() - 1;
  PhaseTimer timer(*stopwatch_, stats_.phase_seconds);
  Time now = start;
  while (simulation.tick() < due) {
    const bool can_catch_up = now - start < rate.period() && due - simulation.tick() <= rate.ticks(kMaxLead);
    const Tick next = can_catch_up ? simulation.tick() + 1 : due;
    stats_.ticks_skipped += next - simulation.tick() - 1;
    zone.simulate(next);
    now = clock_.now();
  }
  timer.lap(TickPhase::kSimulate);
  zone.replicate(clock_, *this, overload_.far_interval(), timer);
  return true;
}

Time Host::next_run() const {
  if (zones_.empty()) return next_upkeep_;
  Time next = Time::max();
  for (const auto& [id, zone] : zones_) {
    next = std::min(next, zone->simulation().model().rate().time_of(zone->simulation().tick() + 1));
  }
  return next;
}

std::optional<Rejection> Host::refuses(const UserData& user_data) {
  const std::optional<Admission> admission = Admission::from_user_data(user_data);
  if (!admission) return Rejection::kTokenInvalid;
  const auto zone = zones_.find(admission->zone);
  if (zone == zones_.end()) return Rejection::kUnknownZone;
  // A player who is here already adds no load.
  if (zone->second->has_player(admission->player)) return std::nullopt;
  if (!zone->second->simulation().has_room()) return Rejection::kServerFull;
  if (overload_.level() == Overload::Level::kRefusing) return Rejection::kOverloaded;
  return std::nullopt;
}

void Host::on_connected(ConnectionId connection, const UserData& user_data, Time now) {
  Admission admission = *Admission::from_user_data(user_data);
  Zone& zone = *zones_.at(admission.zone);
  const auto index = static_cast<size_t>(connection);
  seats_.resize(std::max(seats_.size(), index + 1));
  seats_[index] = {&zone, &zone.admit(connection, std::move(admission), now)};
}

std::optional<Rejection> Host::on_payload(ConnectionId connection, Bytes payload, Time now) {
  const Seat& seat = seats_[static_cast<size_t>(connection)];
  return seat.zone->receive(*seat.session, payload, now);
}

void Host::on_disconnected(ConnectionId connection, bool timed_out) {
  const Seat& seat = seats_[static_cast<size_t>(connection)];
  seat.zone->remove(*seat.session, timed_out ? Departure::kTimedOut : Departure::kLeft);
}

void Host::send(const Address& to, Bytes datagram) {
  ++stats_.packets_out;
  stats_.bytes_out += datagram.size();
  sink_.send(to, datagram);
}

}  // namespace reckon
