#pragma once

#include <string>

#include "authority/rules/hook.h"

namespace reckon {

enum class MetricKind : uint8_t { kCounter, kGauge, kHistogram };

struct HookFailure {
  enum class Kind : uint8_t { kThrow, kCrash, kHang };

  Kind kind{};
  std::string message;
  std::string backtrace;
};

/// Hears what one zone's rules say, and how they fail. Nothing here can change the zone.
class RuleMonitor {
 public:
  explicit RuleMonitor(RunningHook& running) : running_(running) {}
  virtual ~RuleMonitor() = default;

  /// Called before anything else is done to the zone. For a crash or a hang, that is on another thread.
  virtual void on_failure(const HookCall& call, const HookFailure& failure) = 0;
  /// Whether the zone is to keep what would replay a failure.
  [[nodiscard]] virtual bool wants_history() const { return false; }
  virtual void log(Tick /*tick*/, LogLevel /*level*/, std::string_view /*text*/) {}
  virtual void measure(MetricKind /*kind*/, std::string_view /*name*/, double /*value*/) {}
  /// `call` would have made this field NaN or infinite.
  virtual void on_refused_write(Tick /*tick*/, std::string_view /*call*/, const std::string& /*field*/) {}
  /// `why` is a literal.
  virtual void on_refused_call(Tick /*tick*/, RuleCall /*call*/, std::string_view /*why*/) {}

  [[nodiscard]] RunningHook& running() const { return running_; }

 private:
  RunningHook& running_;
};

/// Of the exception that is being handled.
std::string describe_current_exception();
/// Nothing unless the hook serves one player.
std::optional<PlayerInfo> player_of(const HookCall& call);

}  // namespace reckon
