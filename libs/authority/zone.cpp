// A zone's tick, and the packets that feed it.
#include "authority/zone.h"

#include "authority/history/formats.h"

namespace reckon {
namespace {

/// Sending to everyone takes milliseconds, which would otherwise be counted as their round trip.
constexpr size_t kSessionsPerClockReading = 16;
/// When a crowd arrives at once, introducing each to each would cost more than the next refresh will.
constexpr size_t kMaxIntroductions = 32;
/// A client that is heard and acknowledges nothing is removed a little later than a silent one.
constexpr Duration kDeafAfterTimeout = 3s;

/// A new channel would take any payload for its first, so until it has had one, the tag is not proof enough.
bool is_of_session(BitReader& bits, const Session& session) {
  const PayloadStart start = PayloadStart::read(bits);
  if (!session.has_channel() || start != PayloadStart::of(start.kind, session.channel_id)) return false;
  if (start.kind == PayloadKind::kTakeover) return bits.read_u64() == session.channel_id;
  return start.kind == PayloadKind::kSession && session.channel.acks().newest_received() > 0;
}

}  // namespace

Zone::Zone(const Setup& setup, std::unique_ptr<RecordingSink> recording, Time now)
    : id_(setup.id),
      server_(setup.server),
      wire_(setup.wire),
      stats_(setup.stats),
      formats_(formats_of(*setup.model)),
      simulation_(setup.model, setup.game.create_rules(setup.model->game()), setup.seed, *this, setup.saved),
      publisher_(simulation_),
      interest_(publisher_),
      snapshots_(publisher_, interest_, stats_) {
  batch_.inputs.reserve(kMaxInputsPerPacket);
  if (recording) recorder_.emplace(simulation_, setup.seed, setup.saved, std::move(recording));
  if (setup.saved == nullptr) return;
  for (const v1::SavedEntity& saved : setup.saved->entities()) {
    const EntityRecord* record = simulation_.entities().find(EntityId{saved.id()});
    if (record == nullptr || session_of(record->index) != nullptr || saved.has_player() != (record->avatar != nullptr))
      continue;
    const bool twice = record->avatar && session_of(PlayerId{saved.player().id()}) != nullptr;
    twice ? give_up(*record, false) : restore_session(saved, *record, now);
  }
}

std::optional<Rejection> Zone::receive(Session& session, Bytes payload, Time now) {
  BitReader bits(payload);
  if (!is_of_session(bits, session)) return Rejection::kNoSession;
  if (!session.packets.take()) return Rejection::kRateLimited;
  const std::optional<Time> previous = std::exchange(session.last_packet, now);
  if (previous) stats_.send_interval.add(to_seconds(now - *previous));
  const Acks& acks = session.channel.acks();
  const int64_t lost_in = acks.lost_inbound();
  const int64_t lost_out = acks.lost_outbound();
  const Channel::Arrival arrival = session.channel.read(bits, now);
  if (arrival.rejection) return arrival.rejection;
  session.announcing = session.announcing && acks.resolved_through() <= session.announced_after;
  if (arrival.rtt) stats_.rtt.add(to_seconds(*arrival.rtt));
  // A client numbers its own packets, so a gap is believed only as far as there was time to send them.
  if (const int64_t gap = acks.lost_inbound() - lost_in; gap > 0)
    stats_.input_packets_lost += std::clamp<int64_t>(model().rate().ticks(now - previous.value_or(now)) + 1, 0, gap);
  stats_.snapshots_lost += acks.lost_outbound() - lost_out;

  read_messages(session);
  if (session.phase == Session::Phase::kWelcoming &&
      session.channel.stream().bytes_acked() >= session.welcome_ends_at) {
    session.phase = Session::Phase::kPlaying;
    new_viewers_.push_back(session.player);
  }
  if (!session.has_player()) return std::nullopt;

  if (!read_inputs(bits, simulation_.model().input(), simulation_.tick(), batch_)) return Rejection::kBadPayload;
  if (batch_.wants_state && !std::exchange(session.own_state_due, true)) session.own_state_repeats.restart();
  if (batch_.inputs.empty()) return std::nullopt;
  if (recorder_) recorder_->inputs(session.player, batch_);
  const Timeline::Verdict verdict = simulation_.receive_inputs(session.player, batch_);
  if (verdict.presumption_error_m) stats_.presumption_error.add(*verdict.presumption_error_m);
  if (verdict.refused) ++stats_.rewrites_refused;
  return std::nullopt;
}

void Zone::simulate(Tick tick) {
  simulation_.run_tick(tick);
  if (recorder_) recorder_->tick();
  if (!std::exchange(shared_changed_, false)) return;
  for (const auto& session : sessions_) {
    if (session->has_player()) post_shared(*session);
  }
}

void Zone::replicate(const Clock& clock, uint32_t far_interval, PhaseTimer& timer) {
  Time now = clock.now();
  if (unsettled_) end_overdue_sessions(now);
  publisher_.publish();
  order_sessions();
  timer.lap(TickPhase::kPublish);
  refresh_interest(far_interval);
  timer.lap(TickPhase::kInterest);

  census_ = {};
  const double message_refill = Session::kMessagesPerSecond * model().rate().seconds();
  const int64_t most_unacknowledged = model().rate().ticks(model().config().session.timeout + kDeafAfterTimeout);
  unsettled_ = in_order_.size() != sessions_.size();
  for (size_t i = 0; i < in_order_.size(); ++i) {
    if (i % kSessionsPerClockReading == 0) now = clock.now();
    prefetch_after(i);
    Session& session = *in_order_[i];
    session.packets.refill(Session::kPacketsPerTick);
    session.messages.refill(message_refill);
    session.message_credit.tick();
    const Acks& acks = session.channel.acks();
    if (acks.last_sent() - acks.resolved_through() > most_unacknowledged) session.doomed = Departure::kBacklog;
    const Bytes payload = snapshots_.write(session, now, far_interval);
    if (!payload.empty()) wire_.send(*session.connection, payload, now);
    census_.lagging += session.has_player() && publisher_.place(session.player).status.lagging ? 1 : 0;
    unsettled_ = unsettled_ || session.phase != Session::Phase::kPlaying || session.doomed;
    census_.throttled += session.budget.throttled() ? 1 : 0;
  }
  timer.lap(TickPhase::kSend);
}

// Neighbours see the same entities, so serving them one after another finds those in the cache.
void Zone::order_sessions() {
  in_order_.clear();
  for (const Grid::Point& point : publisher_.grid().points()) {
    if (Session* session = session_of(point.index)) in_order_.push_back(session);
  }
  if (!unsettled_) return;
  for (const auto& session : sessions_) {
    if (!session->has_player()) in_order_.push_back(session.get());
  }
  std::erase_if(in_order_, [](const Session* session) { return !session->connection; });
}

// The session comes first, since only it knows where its slots are.
void Zone::prefetch_after(size_t index) const {
  if (index + 2 >= in_order_.size()) return;
  prefetch(in_order_[index + 2], Session::kHotBytes);
  const Session& next = *in_order_[index + 1];
  next.view.prefetch();
  next.channel.acks().prefetch();
  wire_.prefetch(*next.connection);
}

void Zone::refresh_interest(uint32_t far_interval) {
  const Config& config = simulation_.model().config();
  const auto playing = [&](EntityIndex entity) {
    Session* session = session_of(entity);
    return session != nullptr && session->phase == Session::Phase::kPlaying ? session : nullptr;
  };
  const EntityIndex turns = std::max<int64_t>(config.world.rate.ticks(Interest::kRefreshInterval), 1) * far_interval;
  const auto turn = static_cast<EntityIndex>(publisher_.edition() % turns);
  due_.clear();
  for (const Grid::Point& point : publisher_.grid().points()) {
    if (Session* session = point.index % turns == turn ? session_of(point.index) : nullptr) due_.push_back(session);
  }
  for (size_t i = 0; i < due_.size(); ++i) {
    if (i + 2 < due_.size()) prefetch(due_[i + 2], 3 * kCacheLine);
    if (i + 1 < due_.size()) due_[i + 1]->view.prefetch();
    if (due_[i]->phase == Session::Phase::kPlaying) interest_.refresh(due_[i]->view, due_[i]->player);
  }

  for (const EntityIndex viewer : new_viewers_) {
    if (Session* session = playing(viewer)) interest_.refresh(session->view, viewer);
  }
  new_viewers_.clear();

  size_t introductions = 0;
  for (const EntityIndex arrival : publisher_.arrivals()) {
    if (Session* session = playing(arrival)) interest_.refresh(session->view, arrival);
    if (++introductions > kMaxIntroductions) continue;
    publisher_.grid().each_near(publisher_.place(arrival).position, config.world.view_radius_m,
                                [&](EntityIndex viewer, float squared_m) {
                                  if (Session* session = playing(viewer))
                                    interest_.introduce(session->view, viewer, arrival, squared_m);
                                });
  }
}

}  // namespace reckon
