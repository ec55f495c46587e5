#include "fleet/faults/zone_monitor.h"

#include "authority/history/checkpoint.h"

namespace reckon {
namespace {

constexpr size_t kMaxLineBytes = 1024;

/// Without what holds only for a zone that goes on at once.
v1::StoredCheckpoint to_checkpoint(v1::Checkpoint saved, const v1::Lease& lease) {
  saved.clear_mirrors();
  for (v1::SavedEntity& entity : *saved.mutable_entities()) {
    entity.clear_trail();
    if (!entity.has_player()) continue;
    entity.mutable_player()->clear_timeline();
    entity.mutable_player()->clear_channel();
    entity.mutable_player()->clear_doubtful_channel();
  }
  v1::StoredCheckpoint stored;
  stored.set_epoch(lease.epoch());
  stored.set_tick(saved.tick());
  stored.set_data(seal_checkpoint(saved));
  return stored;
}

}  // namespace

void ZoneMonitor::on_failure(const HookCall& call, const HookFailure& failure) {
  constexpr std::array kKinds = {v1::FAULT_KIND_THROW, v1::FAULT_KIND_CRASH, v1::FAULT_KIND_HANG};
  v1::FaultReport fault;
  *fault.mutable_lease() = lease_;
  if (call.zone != nullptr) fault.set_tick(call.zone->now.count);
  fault.set_kind(kKinds[static_cast<size_t>(failure.kind)]);
  if (const std::optional<PlayerInfo> player = player_of(call)) fault.set_player(std::string(player->name));
  fault.set_message(failure.message.substr(0, recording::Fault::kMaxMessageBytes));
  fault.set_backtrace(failure.backtrace);
  const RecentHistory* history = call.recorder != nullptr ? call.recorder->history() : nullptr;
  if (history == nullptr) return faults_.add(call.hook, std::move(fault));

  const bool stops_the_zone = failure.kind != HookFailure::Kind::kThrow || fault.player().empty();
  if (stops_the_zone && arrival_) *fault.mutable_arrived_with() = to_checkpoint(arrival_(), lease_);
  const recording::Fault summary{Tick{fault.tick()}, call.hook, fault.player(), fault.message()};
  faults_.add(call.hook, std::move(fault), [&] { return history->to_file(call, summary); });
}

void ZoneMonitor::log(Tick tick, LogLevel level, std::string_view text) {
  if (lines_.take(faults_.clock().now()) && faults_.allows_line()) {
    faults_.callbacks.log_rules(std::min(level, LogLevel::kError), ZoneId{lease_.zone()}, tick,
                                text.substr(0, kMaxLineBytes));
  } else {
    ++faults_.stats().game_logs_dropped;
  }
}

void ZoneMonitor::measure(MetricKind kind, std::string_view name, double value) {
  GameMetrics& metrics = faults_.stats().game;
  const bool taken = kind == MetricKind::kCounter ? metrics.count(name, value)
                     : kind == MetricKind::kGauge ? metrics.set_gauge(name, value, gauges_)
                                                  : metrics.observe(name, value);
  if (!taken) ++faults_.stats().game_metrics_dropped;
}

void ZoneMonitor::on_refused_write(Tick tick, std::string_view call, const std::string& field) {
  ++faults_.stats().writes_refused;
  if (!refused_.insert(field).second) return;
  faults_.callbacks.log(
      {true, "a write was refused", ZoneId{lease_.zone()},
       std::string(call) + " would have made " + field + " NaN or infinite, in tick " + std::to_string(tick.count)});
}

void ZoneMonitor::on_refused_call(Tick tick, RuleCall call, std::string_view why) {
  ++faults_.stats().calls_refused.of(call);
  const std::string text =
      std::string(kRuleCallNames[static_cast<size_t>(call)]) + "() did nothing: " + std::string(why);
  if (refused_.insert(text).second)
    faults_.callbacks.log(
        {true, "a call was refused", ZoneId{lease_.zone()}, text + ", in tick " + std::to_string(tick.count)});
}

}  // namespace reckon
