#pragma once

#include "authority/rules/rule_monitor.h"
#include "authority/world/zone_state.h"

namespace reckon {

inline constexpr const char* kRuleFaultReason = "The game failed while it served this player.";

/// Every call into a game's code goes through here. A throw ends the session of the player that the hook serves, and
/// if it serves none, stops the zone. What the hook had done by then stands.
class RuleGuard {
 public:
  /// `recorder` may be null. So may `monitor`, and a throw is then the caller's to catch.
  RuleGuard(ZoneState& zone, RuleMonitor* monitor, Recorder* recorder)
      : zone_(zone),
        monitor_(monitor),
        recorder_(recorder),
        running_(monitor != nullptr ? monitor->running() : unwatched_) {}

  // Each returns false if `body()` threw.
  bool for_zone(Hook hook, const auto& body) { return run({hook, monitor_, &zone_, recorder_}, body); }
  bool for_player(Hook hook, const EntityRecord& player, const auto& body) {
    return run({hook, monitor_, &zone_, recorder_, &player}, body);
  }
  bool for_newcomer(Hook hook, const PlayerInfo& player, const auto& body) {
    return run({hook, monitor_, &zone_, recorder_, nullptr, &player}, body);
  }

  /// Its state may be half changed, so it must not be run, shown or saved again.
  [[nodiscard]] bool zone_has_faulted() const { return zone_has_faulted_; }

 private:
  bool run(const HookCall& call, const auto& body) {
    try {
      const RunningHook::Scope scope(running_, call);
      body();
      return true;
    } catch (...) {
      contain(call);
      return false;
    }
  }

  void contain(const HookCall& call);

  ZoneState& zone_;
  RuleMonitor* monitor_;
  Recorder* recorder_;
  RunningHook unwatched_;
  RunningHook& running_;
  bool zone_has_faulted_ = false;
};

}  // namespace reckon
