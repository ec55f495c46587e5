#include "placement/faults/fault_policy.h"

#include "control/printable.h"
#include "placement/admin/bans.h"
#include "placement/api_values.h"
#include "placement/faults/fault_records.h"
#include "placement/faults/zone_change.h"
#include "placement/seats/player_name.h"

namespace reckon {
namespace {

/// Only another replica's change to the same lease makes one fail.
constexpr int kAttempts = 3;
/// A second crash within this time is not put down to chance.
constexpr Duration kCrashMemory = 10min;
/// A zone that fails this soon on the build that it went back to has cleared the other.
constexpr Duration kClearsBuildWithin = 1min;
constexpr Duration kLongestRetry = 10min;
constexpr uint32_t kMaxMatchReleases = 2;
constexpr Duration kFirstBan = 5min;
constexpr Duration kLongestBan = 7 * 24h;
constexpr size_t kMaxMessageBytes = 1024;
constexpr size_t kMaxBacktraceBytes = 8 << 10;

/// `first` times four for each earlier time.
Duration growing(Duration first, uint32_t earlier, Duration longest) {
  return std::min<Duration>(first * (1 << 2 * std::min(earlier, 8U)), longest);
}

v1::Fault describe(const v1::ServerStatus& server, const v1::FaultReport& report, Time now) {
  v1::Fault fault;
  fault.set_id(tables::fault_id(report.id()));
  *fault.mutable_time() = to_timestamp(now);
  fault.set_zone(tables::hex(report.lease().zone()));
  fault.set_tick(report.tick());
  fault.set_kind(report.kind());
  fault.set_hook(printable(report.hook(), kMaxNameBytes));
  if (!report.player().empty()) fault.set_player(printable(report.player(), kMaxPlayerNameBytes));
  fault.set_message(printable(report.message(), kMaxMessageBytes));
  if (!report.backtrace().empty()) fault.set_backtrace(printable(report.backtrace(), kMaxBacktraceBytes));
  fault.set_server(server.id());
  fault.set_build(server.build());
  return fault;
}

bool is_fatal(const v1::Fault& fault) {
  return fault.kind() == v1::FAULT_KIND_CRASH || fault.kind() == v1::FAULT_KIND_HANG;
}

void shut_out_player(Replica& replica, const v1::Fault& fault, Time now) {
  const Ref ref = tables::player_crashes(player_id(fault.player()));
  auto crashes = tables::parse<v1::PlayerCrashes>(replica.store().get_one(ref, now));
  ban_for_fault(replica, fault.player(), "fault " + fault.id(), growing(kFirstBan, crashes.count(), kLongestBan), now);
  crashes.set_count(crashes.count() + 1);
  Transaction counting;
  counting.put(ref, crashes.SerializeAsString(), kLongestBan + tables::kPlayerCrashesLifetime);
  replica.store().commit(counting, now);
}

/// One attempt at a fault that has stopped its zone.
class ZoneFault {
 public:
  ZoneFault(Replica& replica, const v1::FaultReport& report, v1::Fault fault, Time now)
      : replica_(replica),
        report_(report),
        fault_(std::move(fault)),
        now_(now),
        change_(replica, report.lease().zone(), now) {}

  bool settle() {
    fault_.set_outcome(decide());
    change_.transaction().require(tables::fault(fault_.id()), std::nullopt);
    write_fault(replica_.store(), fault_, report_.recording(), change_.transaction(), now_);
    change_.transaction().put({tables::kRecentFaults, fault_.id()}, "", tables::kRecentFaultLifetime);
    return change_.commit() == Commit::kDone;
  }

 private:
  [[nodiscard]] bool is_within(Duration time, uint64_t since_unix_ms) const {
    return now_ - from_unix_ms(since_unix_ms) < time;
  }

  v1::FaultOutcome decide() {
    v1::FaultHistory& history = change_.history();
    // A server that hangs may be failed over before it says why, and the zone must not go on to hang one after another.
    const bool is_current = change_.lease().epoch() <= report_.lease().epoch();
    const bool is_dealt_with =
        change_.lease().server() == tables::kNoServer || history.set_aside_unix_ms() > report_.lease().epoch();
    if (!change_.has_lease() || is_dealt_with || (!is_current && !is_fatal(fault_))) return v1::FAULT_OUTCOME_NOTED;
    if (is_current && report_.has_arrived_with()) change_.add_checkpoint(report_.arrived_with());
    if (fault_.kind() == v1::FAULT_KIND_SETUP) return go_on_elsewhere(v1::FAULT_OUTCOME_RETRIED);

    const bool crashed_before = is_within(kCrashMemory, history.crashed_unix_ms());
    const bool was_sound = !crashed_before && history.set_aside_unix_ms() == 0;
    if (blames_build(was_sound)) return go_on_elsewhere(v1::FAULT_OUTCOME_BUILD_BARRED);
    if (is_fatal(fault_)) history.set_crashed_unix_ms(unix_ms(now_));
    if (is_fatal(fault_) && !crashed_before) {
      if (is_current) change_.release(0s, 0s);
      return v1::FAULT_OUTCOME_RETRIED;
    }
    return give_up();
  }

  /// And bars it, or lifts a bar that this fault shows to be mistaken.
  bool blames_build(bool was_sound) {
    v1::FaultHistory& history = change_.history();
    const std::string& build = fault_.build();
    if (build.empty()) return false;
    if (replica_.store().get_one(tables::barred_build(build), now_)) return true;
    if (is_within(kClearsBuildWithin, history.barred_unix_ms()) && history.barred_build() != build) {
      change_.transaction().erase(tables::barred_build(history.barred_build()));
      return false;
    }
    const bool has_room = replica_.store().count({tables::kBarredBuilds}, now_).front() < tables::kMaxBarredBuilds;
    if (!was_sound || !has_room || unix_ms(now_) >= report_.lease().trial_until_unix_ms()) return false;
    change_.transaction().put(tables::barred_build(build), fault_.id(), tables::kFaultLifetime);
    return true;
  }

  v1::FaultOutcome go_on_elsewhere(v1::FaultOutcome outcome) {
    v1::FaultHistory& history = change_.history();
    // Its clients have given up by then.
    if (is_match(ZoneId{change_.lease().zone()}) && history.releases() >= kMaxMatchReleases) return give_up();
    if (outcome == v1::FAULT_OUTCOME_BUILD_BARRED) {
      history.set_barred_build(fault_.build());
      history.set_barred_unix_ms(unix_ms(now_));
    }
    change_.release(0s, next_retry());
    return outcome;
  }

  v1::FaultOutcome give_up() {
    if (is_match(ZoneId{change_.lease().zone()})) {
      change_.fail_match();
      return v1::FAULT_OUTCOME_MATCH_FAILED;
    }
    // With no room to set it aside, the state stays where it is, and nothing may run over it.
    const bool holds = !change_.set_aside(fault_) || replica_.setup.holds_faulted_cells;
    change_.end_sessions();
    change_.release(holds ? ZoneChange::kUntilReset : ZoneChange::kLeastClosure, next_retry());
    return holds ? v1::FAULT_OUTCOME_HELD_CLOSED : v1::FAULT_OUTCOME_SET_ASIDE;
  }

  Duration next_retry() {
    const uint32_t earlier = change_.history().releases();
    change_.history().set_releases(earlier + 1);
    return growing(ZoneChange::kLeastClosure, earlier, kLongestRetry);
  }

  Replica& replica_;
  const v1::FaultReport& report_;
  v1::Fault fault_;
  Time now_;
  ZoneChange change_;
};

}  // namespace

void take_fault(Replica& replica, const v1::ServerStatus& server, const v1::FaultReport& report, Time now) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    v1::Fault fault = describe(server, report, now);
    if (replica.store().get_one(tables::fault(fault.id()), now)) return;
    if (fault.kind() == v1::FAULT_KIND_THROW && !fault.player().empty()) {
      fault.set_outcome(v1::FAULT_OUTCOME_PLAYER_REMOVED);
      Transaction noting;
      write_fault(replica.store(), fault, report.recording(), noting, now);
      replica.store().commit(noting, now);
      return;
    }
    // First, so that no server can start the zone again without knowing of it.
    if (attempt == 0 && is_fatal(fault) && !fault.player().empty()) shut_out_player(replica, fault, now);
    if (ZoneFault(replica, report, std::move(fault), now).settle()) return;
  }
}

}  // namespace reckon
