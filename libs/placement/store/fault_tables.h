// Where faults are kept in the store, and for how long.
#pragma once

#include "placement/store/tables.h"
#include "reckon/v1/faults.pb.h"

namespace reckon::tables {

inline constexpr const char* kFaults = "faults";
inline constexpr const char* kSetAside = "set-aside";
/// Empty entries, by the id of a fault that stopped a zone: only their number matters.
inline constexpr const char* kRecentFaults = "recent-faults";
inline constexpr const char* kResets = "resets";
inline constexpr const char* kBarredBuilds = "barred-builds";

inline constexpr size_t kMaxSetAside = 256;
inline constexpr size_t kMaxResets = 1000;
inline constexpr size_t kMaxBarredBuilds = 64;

/// Only an operator deletes a state that was set aside.
inline constexpr Duration kSetAsideLifetime = 100 * 365 * 24h;
inline constexpr Duration kFaultLifetime = 30 * 24h;
inline constexpr Duration kRecentFaultLifetime = 10min;
inline constexpr Duration kFaultHistoryLifetime = 30min;
inline constexpr Duration kPlayerCrashesLifetime = 7 * 24h;

/// The server of a lease that waits after a fault. No server has this id, so the zone is failed over like any other.
inline constexpr const char* kNoServer = "none";

/// Short enough to type.
inline std::string fault_id(uint64_t random) { return hex(random).substr(4); }
/// A Fault, and under the same id its recording and its SetAsideState.
inline Ref fault(const std::string& id) { return {kFaults, id}; }
inline Ref fault_recording(const std::string& id) { return {"fault-recordings", id}; }
inline Ref set_aside(const std::string& id) { return {kSetAside, id}; }
/// A FaultHistory.
inline Ref fault_history(uint64_t zone) { return {"fault-histories", hex(zone)}; }
/// A ZoneReset.
inline Ref reset(uint64_t zone) { return {kResets, hex(zone)}; }
/// The id of the fault for which it was barred.
inline Ref barred_build(const std::string& build) { return {kBarredBuilds, build}; }
/// A PlayerCrashes.
inline Ref player_crashes(PlayerId player) { return {"player-crashes", hex(player)}; }

}  // namespace reckon::tables
