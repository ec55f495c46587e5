#include "placement/faults/fault_policy.h"

#include <set>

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
/// A second crash within this time is not put down to chance. It outlasts the longest wait for a retry.
constexpr Duration kCrashMemory = 20min;
/// A zone that fails this soon on the build that it went back to has cleared the other.
constexpr Duration kClearsBuildWithin = 1min;
constexpr Duration kLongestRetry = 10min;
constexpr uint32_t kMaxMatchReleases = 2;
/// One player may have found an old bug. A new build is to blame once it has failed this many.
constexpr size_t kPlayersToBlameACrash = 2;
constexpr size_t kPlayersToBlameAThrow = 3;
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
  ban_for_fault(replica, fault.player(), "fault " + fault.id(), growing(kFirstBan, crashes.count(), kLongestBan),
                fault.hook() == "on_leave", now);
  crashes.set_count(crashes.count() + 1);
  Transaction counting;
  counting.put(ref, crashes.SerializeAsString(), kLongestBan + tables::kPlayerCrashesLifetime);
  replica.store().commit(counting, now);
}

bool is_on_trial(const v1::Lease& lease, Time now) { return unix_ms(now) < lease.trial_until_unix_ms(); }

/// How many players this build has lately failed in the same hook, this one included.
size_t players_failed(Store& store, const v1::Fault& fault, Time now) {
  std::set<std::string> players = {fault.player()};
  for (const v1::Fault& other : read_faults(store, now)) {
    const bool is_alike = other.build() == fault.build() && other.hook() == fault.hook() && !other.player().empty();
    if (is_alike && now - Time(to_duration(other.time())) < kCrashMemory) players.insert(other.player());
  }
  return players.size();
}

bool bar_build(Store& store, const v1::Fault& fault, Transaction& transaction, Time now) {
  if (fault.build().empty() || store.count({tables::kBarredBuilds}, now).front() >= tables::kMaxBarredBuilds)
    return false;
  transaction.put(tables::barred_build(fault.build()), fault.id(), tables::kFaultLifetime);
  return true;
}

void note_players_throw(Store& store, const v1::FaultReport& report, v1::Fault& fault, Time now) {
  Transaction noting;
  const bool bars = is_on_trial(report.lease(), now) && !store.get_one(tables::barred_build(fault.build()), now) &&
                    players_failed(store, fault, now) >= kPlayersToBlameAThrow && bar_build(store, fault, noting, now);
  fault.set_outcome(bars ? v1::FAULT_OUTCOME_BUILD_BARRED : v1::FAULT_OUTCOME_PLAYER_REMOVED);
  write_fault(store, fault, report.recording(), noting, now);
  store.commit(noting, now);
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
    const bool is_the_builds = fault_.player().empty()
                                   ? !crashed_before
                                   : players_failed(replica_.store(), fault_, now_) >= kPlayersToBlameACrash;
    const bool was_sound = is_the_builds && history.set_aside_unix_ms() == 0;
    if (blames_build(was_sound)) return go_on_elsewhere(v1::FAULT_OUTCOME_BUILD_BARRED);
    if (is_fatal(fault_)) history.set_crashed_unix_ms(unix_ms(now_));
    if (is_fatal(fault_) && !crashed_before) {
      if (is_current) change_.release_to_standby();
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
    const bool has_just_come_back = build == history.build_before() && is_on_trial(report_.lease(), now_);
    if ((has_just_come_back || is_within(kClearsBuildWithin, history.barred_unix_ms())) &&
        history.barred_build() != build) {
      change_.transaction().erase(tables::barred_build(history.barred_build()));
      return false;
    }
    return was_sound && is_on_trial(report_.lease(), now_) &&
           bar_build(replica_.store(), fault_, change_.transaction(), now_);
  }

  v1::FaultOutcome go_on_elsewhere(v1::FaultOutcome outcome) {
    v1::FaultHistory& history = change_.history();
    // Its clients have given up by then.
    if (is_match(ZoneId{change_.lease().zone()}) && history.releases() >= kMaxMatchReleases) return give_up();
    if (outcome == v1::FAULT_OUTCOME_BUILD_BARRED) {
      if (history.barred_build().empty()) history.set_build_before(report_.lease().build_before());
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
    // The state was not the cause, so every further try would cost another server.
    const bool kills_afresh = is_fatal(fault_) && is_within(kCrashMemory, change_.history().set_aside_unix_ms());
    change_.end_sessions();
    change_.release(holds ? ZoneChange::kUntilReset : ZoneChange::kLeastClosure,
                    kills_afresh ? kLongestRetry : next_retry());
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
      note_players_throw(replica.store(), report, fault, now);
      return;
    }
    // First, so that no server can start the zone again without knowing of it.
    if (attempt == 0 && is_fatal(fault) && !fault.player().empty()) shut_out_player(replica, fault, now);
    if (ZoneFault(replica, report, std::move(fault), now).settle()) return;
  }
}

}  // namespace reckon
