#include "fleet/hosting/hosted_zone.h"

namespace reckon {

HostedZone::HostedZone(v1::Lease lease, const Zone::Setup& setup, std::unique_ptr<RecordingSink> recording,
                       const HostServices& host, Time now)
    : lease_(std::move(lease)),
      stats_(host.stats),
      monitor_(host.faults, lease_),
      zone_(setup, std::move(recording), monitor_, now),
      borders_(zone_, lease_, host, setup.saved),
      tokens_(zone_, lease_.epoch(), borders_.handoffs(), host),
      last_occupied_(now) {
  lease_.clear_successor();
  lease_.clear_failed_move();
}

void HostedZone::start(bool live, Time now) {
  monitor_.set_unsaved_arrival(live);
  if (simulation().has_faulted()) {
    phase_ = Phase::kFaulted;
  } else if (live) {
    phase_ = Phase::kCatchingUp;
    for (const auto& session : zone_.sessions()) zone_.lifecycle().attach_if_connected(*session, now);
  } else {
    borders_.open(now);
    phase_ = borders_.awaits_answers(now) ? Phase::kClaiming : Phase::kRunning;
  }
}

bool HostedZone::run(const Pace& pace) {
  switch (phase_) {
    case Phase::kClaiming:
      return run_claiming(pace);
    case Phase::kCatchingUp:
    case Phase::kRunning:
      return run_ticks(pace);
    default:
      return false;
  }
}

bool HostedZone::run_claiming(const Pace& pace) {
  const Time now = pace.clock.now();
  if (borders_.awaits_answers(now)) {
    borders_.read_messages(now);
    return false;
  }
  phase_ = Phase::kCatchingUp;
  return run_ticks(pace);
}

// A server that has fallen behind catches up without sending the snapshots between, for one period at most, and skips
// the rest. So lateness never makes more work than it already has.
bool HostedZone::run_ticks(const Pace& pace) {
  const Simulation& simulation = zone_.simulation();
  const TickRate& rate = simulation.model().rate();
  const Time start = pace.clock.now();
  const Tick due = rate.tick_at(start);
  if (due <= simulation.tick()) return false;
  if (std::exchange(phase_, Phase::kRunning) == Phase::kRunning) stats_.tick_overruns += due - simulation.tick() - 1;

  PhaseTimer timer(pace.stopwatch, stats_.phase_seconds);
  Time now = start;
  while (simulation.tick() < due) {
    const bool can_catch_up = now - start < rate.period() && due - simulation.tick() <= rate.ticks(kMaxLead);
    const Tick next = can_catch_up ? simulation.tick() + 1 : due;
    stats_.ticks_skipped += next - simulation.tick() - 1;
    borders_.read_messages(now);
    timer.lap(TickPhase::kBorder);
    zone_.simulate(next);
    timer.lap(TickPhase::kSimulate);
    if (simulation.has_faulted()) {
      phase_ = Phase::kFaulted;
      return true;
    }
    now = pace.clock.now();
  }
  zone_.replicate(pace.clock, pace.far_interval, timer);
  now = pace.clock.now();
  borders_.after_tick(now);
  tokens_.update(now);
  if (!lease_.queue().empty()) end_match_if_over(now);
  timer.lap(TickPhase::kBorder);
  return true;
}

std::deque<v1::PeerMessage> HostedZone::stop(Time now) {
  for (const auto& session : zone_.sessions()) zone_.lifecycle().detach(*session, now);
  return borders_.take_unread();
}

void HostedZone::abandon_move() {
  tokens_.set_destination("");
  if (is_frozen()) phase_ = Phase::kCatchingUp;
}

void HostedZone::save(SaveDepth depth, v1::Checkpoint& saved) const {
  zone_.save(depth, saved);
  borders_.save(depth, saved);
}

void HostedZone::on_checkpointed(Tick tick) {
  monitor_.set_unsaved_arrival(false);
  next_slot_ = (next_slot_ + 1) % 2;
  borders_.handoffs().on_checkpointed(tick);
}

void HostedZone::end_match_if_over(Time now) {
  if (!zone_.players().empty()) last_occupied_ = now;
  const SessionConfig& config = zone_.model().config().session;
  const bool abandoned = now - last_occupied_ > config.token_lifetime + config.timeout;
  if (result_ || (!simulation().state().result && !abandoned)) return;
  result_.emplace().set_zone(lease_.zone());
  result_->set_queue(lease_.queue());
  result_->set_abandoned(!simulation().state().result);
  result_->set_result(simulation().state().result.value_or(""));
  result_->set_ended_unix_ms(unix_ms(now));
  for (const auto& session : zone_.sessions()) {
    if (session->has_player()) zone_.lifecycle().dismiss(*session, Departure::kMatchOver, kMatchOverReason, now);
  }
}

}  // namespace reckon
