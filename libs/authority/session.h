#pragma once

#include "authority/send_budget.h"
#include "authority/stats.h"
#include "authority/view.h"
#include "protocol/admission.h"
#include "transport/channel.h"
#include "transport/listener.h"

namespace reckon {

/// One connection's part in a zone.
struct Session {
  enum class Phase : uint8_t {
    /// Waiting for the client's Hello.
    kGreeting,
    /// The player exists. Snapshots start once the client has the Welcome that explains them.
    kWelcoming,
    kPlaying,
    /// The player is gone, and the Farewell is on its way.
    kParting,
  };

  /// A stalled link lets go of what it held all at once. Beyond these, a client is flooding.
  static constexpr double kPacketBurst = 128;
  static constexpr double kPacketsPerTick = 3;
  static constexpr double kMessageBurst = 600;
  static constexpr double kMessagesPerSecond = 100;
  /// What every tick uses stands first, up to the channel's table of send times.
  static constexpr size_t kHotBytes = 10 * kCacheLine;

  Session(ConnectionId id, Admission who, const Config& config, Time now)
      : connection(id), budget(config, now), admission(std::move(who)), deadline(now + config.session.timeout) {}

  [[nodiscard]] bool has_player() const { return phase == Phase::kWelcoming || phase == Phase::kPlaying; }

  ConnectionId connection;
  Phase phase = Phase::kGreeting;
  EntityIndex player = 0;
  /// Set where the session cannot be ended on the spot, as in the middle of the game's rules.
  std::optional<Departure> doomed;

  View view;

  /// What the client has been told of its own state.
  bool own_state_due = true;
  RepeatSchedule own_state_repeats;
  uint32_t surprises_told = 0;
  Tick confirmed_told;
  Tick own_state_told;

  SendBudget budget;
  TokenBucket packets{kPacketBurst};
  TokenBucket messages{kMessageBurst};
  std::optional<Time> last_packet;
  Channel channel;

  Admission admission;
  /// For the phases other than playing.
  Time deadline;
  int64_t welcome_ends_at = 0;
};

}  // namespace reckon
