#include "fleet/hosting/hosted_zone.h"

#include "authority/history/checkpoint.h"

namespace reckon {
namespace {

constexpr size_t kMaxInbox = 65536;
constexpr Duration kEscortInterval = 100ms;
/// In case a pass was held back by the limit on minting.
constexpr Duration kFullEscortInterval = 2s;
constexpr uint32_t kMaxEditHops = 3;

bool is_lost_by(uint64_t opened_unix_ms, uint64_t generation, Time now) {
  return generation <= opened_unix_ms && unix_ms(now) < opened_unix_ms + kResumeTokenLifetime / 1ms;
}

}  // namespace

HostedZone::HostedZone(v1::Lease lease, const Zone::Setup& setup, std::unique_ptr<RecordingSink> recording,
                       Premises& premises, Time now)
    : lease_(std::move(lease)),
      premises_(premises),
      zone_(setup, std::move(recording), now),
      mail_(premises, lease_, layout_of(setup.model->config().world)),
      mirrors_(zone_, mail_),
      rivals_(zone_, mail_),
      handoffs_(zone_, mail_, mirrors_, rivals_),
      last_occupied_(now) {
  lease_.clear_successor();
  lease_.clear_failed_move();
  if (setup.saved == nullptr) return;
  opened_unix_ms_ = setup.saved->opened_unix_ms();
  other_opened_unix_ms_ = setup.saved->other_opened_unix_ms();
  mirrors_.restore(*setup.saved);
  rivals_.restore(*setup.saved);
  handoffs_.restore(*setup.saved);
}

void HostedZone::move_in(bool live, Time now) {
  if (!live) {
    opened_unix_ms_ = unix_ms(now);
    rivals_.wake(now);
    return;
  }
  was_paused = true;
  for (const auto& session : zone_.sessions()) {
    const std::optional<ConnectionId> connection = premises_.connection_of(session->admission);
    if (connection && session->has_channel()) zone_.attach(*session, *connection, now);
  }
}

std::deque<v1::PeerMessage> HostedZone::move_out(Time now) {
  for (const auto& session : zone_.sessions()) zone_.detach(*session, now);
  return std::move(inbox_);
}

bool HostedZone::may_have_lost(uint64_t generation, Time now) const {
  return is_lost_by(opened_unix_ms_, generation, now);
}

bool HostedZone::instance_may_have_lost(uint64_t generation, Time now) const {
  return is_lost_by(other_opened_unix_ms_, generation, now);
}

void HostedZone::save(Simulation::Depth depth, v1::Checkpoint& saved) const {
  zone_.save(depth, saved);
  saved.set_opened_unix_ms(opened_unix_ms_);
  saved.set_other_opened_unix_ms(other_opened_unix_ms_);
  if (depth == Simulation::Depth::kLiveZone) mirrors_.save(saved);
  rivals_.save(saved);
  handoffs_.save(saved);
}

void HostedZone::deliver(v1::PeerMessage&& message) {
  if (inbox_.size() < kMaxInbox) inbox_.push_back(std::move(message));
}

void HostedZone::read_mail(Time now) {
  const Tick latest = zone_.model().rate().tick_at(now + kMaxClockLead);
  // Reading may bring more, which waits for the next time.
  for (size_t count = inbox_.size(); count > 0; --count) {
    v1::PeerMessage message = std::move(inbox_.front());
    inbox_.pop_front();
    if (Tick{message.tick()} <= simulation().tick()) {
      read(message, now);
    } else if (Tick{message.tick()} <= latest) {
      held_.push_back(std::move(message));
    }
  }
  for (; !held_.empty(); held_.pop_back()) inbox_.push_front(std::move(held_.back()));
}

void HostedZone::read(v1::PeerMessage& message, Time now) {
  if (message.has_payload()) {
    Session* session = zone_.session_of(PlayerId{message.payload().player()});
    if (session != nullptr && session->channel_id == message.payload().epoch())
      zone_.receive(*session, bytes_of(message.payload().payload()), now);
    return;
  }
  const uint32_t cell = cell_of(ZoneId{message.from_zone()});
  const Tick tick = std::max(Tick{message.tick()}, Tick{});
  if (message.layout() != mail_.layout() || cell >= zone_.model().config().world.cell_count()) return;
  if (message.has_frame()) {
    mirrors_.take_frame(cell, tick, *message.mutable_frame(), [&](const EntityRecord& own, uint64_t term) {
      Session* session = zone_.session_of(own.index);
      session != nullptr ? void(rivals_.contest(*session, {cell, session->admission.generation, term}, now))
                         : zone_.give_up(own, false);
    });
  }
  if (message.has_edit()) take_edit(message.edit());
  if (message.has_parcel()) handoffs_.take_parcel(cell, tick, *message.mutable_parcel(), now);
  if (message.has_receipt()) handoffs_.take_receipt(message.receipt(), message.from_epoch());
  // Before the answer, which tells that zone that it has everything.
  if (message.claims().restored()) {
    handoffs_.send_again(cell);
    other_opened_unix_ms_ = unix_ms(now);
  }
  if (message.has_claims()) rivals_.take_claims(cell, message.claims(), now);
}

void HostedZone::take_edit(const v1::Edit& edit) {
  const Entities& entities = simulation().entities();
  const EntityRecord* record = entities.find(EntityId{edit.entity()});
  if (record == nullptr) return;
  v1::Crossing crossing;
  *crossing.mutable_edit() = edit;
  if (entities.owned(record->index)) {
    zone_.cross(crossing);
  } else if (edit.hops() < kMaxEditHops) {
    crossing.mutable_edit()->set_hops(edit.hops() + 1);
    edit_mirror(zone_.papers(*record).home, crossing.edit());
  }
}

void HostedZone::edit_mirror(uint32_t home_cell, const v1::Edit& edit) {
  v1::PeerMessage message;
  *message.mutable_edit() = edit;
  mail_.send(home_cell, simulation().tick(), std::move(message));
}

void HostedZone::after_tick(Time now) {
  if (zone_.model().config().world.cell_count() > 1) {
    handoffs_.send_parcels(now);
    mirrors_.send_frames();
    rivals_.send_claims(now);
  }
  escort_clients(now);
  if (!lease_.queue().empty()) end_match_if_over(now);
}

void HostedZone::escort_clients(Time now) {
  const Directory& directory = premises_.directory();
  const bool has_borders = zone_.model().config().world.cell_count() > 1;
  const ServerKey standby = directory.standby() != nullptr ? directory.standby()->key() : ServerKey{};
  const bool changed = escorted_for_.first != standby || escorted_for_.second != heading_to;
  if (!changed && now < next_escort_) return;
  next_escort_ = now + kEscortInterval;
  if (!zone_.take_reach_changed() && !changed && !has_borders && now < next_full_escort_) return;
  next_full_escort_ = now + kFullEscortInterval;
  escorted_for_ = {standby, heading_to};

  const ServerInfo* destination = heading_to.empty() ? nullptr : directory.server(heading_to);
  for (const auto& session : zone_.sessions()) {
    if (!session->connection || !session->has_player()) continue;
    wanted_.clear();
    if (has_borders) handoffs_.add_servers_near(zone_.publisher().place(session->player).position, wanted_);
    if (destination != nullptr && std::ranges::count(wanted_, destination) == 0) wanted_.push_back(destination);
    std::ranges::sort(wanted_, {}, &ServerInfo::key);
    premises_.passes().supply(zone_, *session, wanted_, now);
  }
}

void HostedZone::end_match_if_over(Time now) {
  if (!zone_.players().empty()) last_occupied_ = now;
  const SessionConfig& config = zone_.model().config().session;
  const bool abandoned = now - last_occupied_ > config.token_lifetime + config.timeout;
  if (result_ || (!simulation().result() && !abandoned)) return;
  result_.emplace().set_zone(lease_.zone());
  result_->set_queue(lease_.queue());
  result_->set_abandoned(!simulation().result());
  result_->set_result(simulation().result().value_or(""));
  result_->set_ended_unix_ms(unix_ms(now));
  for (const auto& session : zone_.sessions()) {
    if (session->has_player()) zone_.dismiss(*session, Departure::kMatchOver, kMatchOverReason, now);
  }
}

}  // namespace reckon
