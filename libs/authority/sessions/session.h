#pragma once

#include "authority/replication/send_budget.h"
#include "authority/replication/view.h"
#include "authority/stats.h"
#include "authority/world/entities.h"
#include "protocol/packets/admission.h"
#include "protocol/packets/message_credit.h"
#include "protocol/packets/payload.h"
#include "transport/channel.h"
#include "transport/listener.h"

namespace reckon {

inline constexpr const char* kReplacedReason = "This player has connected from somewhere else.";
inline constexpr const char* kMatchOverReason = "The match is over.";

/// One client's part in a zone. It outlives its connection, and goes with its player to other zones and servers.
struct Session {
  enum class Phase : uint8_t {
    /// Snapshots start once the client has the Welcome that explains them.
    kWelcoming,
    kPlaying,
    /// The player is gone, and the Farewell is on its way.
    kParting,
  };

  /// The client's ways to other servers.
  struct Reach {
    /// The server of each resume token that it has, or is being sent.
    std::vector<ServerKey> tokens;
    /// As it last said, and as it was last told.
    std::vector<ServerKey> connected;
    std::vector<ServerKey> wanted;
    TokenBucket mintings{8};
    Time refilled;
  };

  /// For operators: totals at the last look, and recent means.
  struct Meter {
    Time read;
    int64_t received = 0;
    int64_t packets = 0;
    int64_t lost = 0;
    double loss = 0;
    double packets_per_s = 0;
  };

  /// A stalled link lets go of what it held all at once. Beyond these, a client is flooding.
  static constexpr double kPacketBurst = 128;
  static constexpr double kPacketsPerTick = 3;
  static constexpr double kMessageBurst = 600;
  static constexpr double kMessagesPerSecond = 100;
  /// What every tick uses stands first, up to the channel's table of send times.
  static constexpr size_t kHotBytes = 10 * kCacheLine;

  Session(Admission who, EntityIndex entity, const Config& config, Time now)
      : player(entity), budget(config, now), admission(std::move(who)), deadline(now + config.session.timeout) {}

  [[nodiscard]] bool has_player() const { return phase != Phase::kParting; }
  /// A session from a checkpoint has none until its client comes back.
  [[nodiscard]] bool has_channel() const { return channel_id != 0; }
  /// Its client has followed it here, and has been heard from since.
  [[nodiscard]] bool is_attended(Time now) const { return !announcing && is_heard(now); }
  /// An idle client is heard once a second.
  [[nodiscard]] bool is_heard(Time now) const { return connection && last_packet && now - *last_packet < 1300ms; }

  /// Nothing while its client is away.
  std::optional<ConnectionId> connection;
  Phase phase = Phase::kWelcoming;
  /// Each payload carries `takeover`, until the client acknowledges one.
  bool announcing = false;
  EntityIndex player = 0;
  /// Set where the session cannot be ended on the spot, as in the middle of the game's rules.
  std::optional<Departure> ending;
  uint64_t channel_id = 0;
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
  MessageCredit message_credit;
  std::optional<Time> last_packet;
  Channel channel;

  Admission admission;
  Takeover takeover;
  int64_t announced_after = 0;
  /// For when it is not playing, or its client is away.
  Time deadline;
  int64_t welcome_ends_at = 0;
  /// The fingerprint of the description that the client has, or is being sent.
  uint64_t description = 0;
  Reach reach;
  Meter meter;
};

}  // namespace reckon
