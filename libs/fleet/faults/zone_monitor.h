#pragma once

#include <set>

#include "authority/rules/rule_monitor.h"
#include "fleet/faults/fault_log.h"

namespace reckon {

/// Passes on what one zone's rules say, within limits, and turns their failures into reports.
class ZoneMonitor final : public RuleMonitor {
 public:
  /// `lease` must outlive it.
  ZoneMonitor(FaultLog& faults, const v1::Lease& lease)
      : RuleMonitor(faults.running()), faults_(faults), lease_(lease) {}
  ~ZoneMonitor() override { faults_.stats().game.remove(gauges_); }
  ZoneMonitor(const ZoneMonitor&) = delete;
  ZoneMonitor& operator=(const ZoneMonitor&) = delete;

  /// While the store has nothing as new as the state that the zone came with: what gives that state.
  void set_arrival(std::function<v1::Checkpoint()> state) { arrival_ = std::move(state); }

  void on_failure(const HookCall& call, const HookFailure& failure) override;
  [[nodiscard]] bool wants_history() const override { return faults_.keeps_recordings(); }
  void log(Tick tick, LogLevel level, std::string_view text) override;
  void measure(MetricKind kind, std::string_view name, double value) override;
  void on_refused_write(Tick tick, std::string_view call, const std::string& field) override;
  void on_refused_call(Tick tick, RuleCall call, std::string_view why) override;

 private:
  FaultLog& faults_;
  const v1::Lease& lease_;
  std::function<v1::Checkpoint()> arrival_;
  RateLimit lines_{10, 100};
  GameMetrics::ByName<double> gauges_;
  /// The fields for which a refused write has been logged.
  std::set<std::string> refused_;
};

}  // namespace reckon
