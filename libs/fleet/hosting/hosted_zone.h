#pragma once

#include "authority/zone.h"
#include "fleet/admission/token_supply.h"
#include "fleet/borders/borders.h"
#include "fleet/faults/zone_monitor.h"

namespace reckon {

/// One zone on one server, under one lease.
///
///              start(), from a checkpoint or nothing
///   kLoaded --------------------------------------> kClaiming
///      | start(), live                                  | the other zones have answered
///      v                                                v
///   kCatchingUp <---------------------------------------+
///      | first tick      ^ abandon_move()
///      v                 |
///   kRunning --------> kFrozen
///      |      freeze()
///      v  the rules throw
///   kFaulted
class HostedZone {
 public:
  enum class Phase : uint8_t {
    kLoaded,
    /// It has claimed its players, and runs no tick until the rest of its instance has answered.
    kClaiming,
    /// It has stood still, so the ticks that it is behind by are no overrun.
    kCatchingUp,
    kRunning,
    /// Its state has been offered to another server, and must not change.
    kFrozen,
    /// It does nothing more, and its clients hear nothing, as if its server had died.
    kFaulted,
  };

  struct Pace {
    const Clock& clock;
    /// For the statistics alone.
    const Clock& stopwatch;
    uint32_t far_interval = 1;
  };

  /// The zone's setup must go with the lease.
  HostedZone(v1::Lease lease, const Zone::Setup& setup, std::unique_ptr<RecordingSink> recording,
             const HostServices& host, Time now);

  void start(bool live, Time now);
  /// Returns whether a tick was due.
  bool run(const Pace& pace);
  /// Lets go of its connections without a word, and returns the messages that it has not read.
  std::deque<v1::PeerMessage> stop(Time now);

  /// Its clients connect to that server, and play on. This is no phase: it may be ordered in any.
  void begin_move(std::string server) { tokens_.set_destination(std::move(server)); }
  void freeze() { phase_ = Phase::kFrozen; }
  void abandon_move();

  void save(SaveDepth depth, v1::Checkpoint& saved) const;
  /// The store has its checkpoint of that tick.
  void on_checkpointed(Tick tick);
  /// The store's slot for its next checkpoint.
  [[nodiscard]] uint32_t next_slot() const { return next_slot_; }
  void set_next_slot(uint32_t slot) { next_slot_ = slot; }

  [[nodiscard]] bool is_moving() const { return !tokens_.destination().empty(); }
  [[nodiscard]] bool is_frozen() const { return phase_ == Phase::kFrozen; }
  [[nodiscard]] bool has_faulted() const { return phase_ == Phase::kFaulted; }
  /// It runs no ticks, and greets nobody.
  [[nodiscard]] bool is_paused(Time now) const {
    return is_frozen() || has_faulted() || (phase_ == Phase::kClaiming && borders_.awaits_answers(now));
  }
  /// Set once a match is over.
  [[nodiscard]] const std::optional<v1::MatchResult>& result() const { return result_; }

  [[nodiscard]] const v1::Lease& lease() const { return lease_; }
  [[nodiscard]] const Simulation& simulation() const { return zone_.simulation(); }
  Zone& zone() { return zone_; }
  [[nodiscard]] const Zone& zone() const { return zone_; }
  Borders& borders() { return borders_; }
  [[nodiscard]] const Borders& borders() const { return borders_; }

 private:
  bool run_claiming(const Pace& pace);
  bool run_ticks(const Pace& pace);
  void end_match_if_over(Time now);

  v1::Lease lease_;
  Phase phase_ = Phase::kLoaded;
  ZoneStats& stats_;
  ZoneMonitor monitor_;
  Zone zone_;
  Borders borders_;
  TokenSupply tokens_;
  uint32_t next_slot_ = 0;
  Time last_occupied_;
  std::optional<v1::MatchResult> result_;
};

}  // namespace reckon
