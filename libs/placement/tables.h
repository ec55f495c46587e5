// What is kept where in the store, and for how long unless it is renewed.
#pragma once

#include <fmt/format.h>

#include "placement/store.h"
#include "protocol/admission.h"
#include "reckon/v1/store.pb.h"

namespace reckon::tables {

inline constexpr const char* kServers = "servers";
inline constexpr const char* kMarks = "marks";
inline constexpr const char* kLeases = "leases";
inline constexpr const char* kRevocations = "revocations";
inline constexpr const char* kNotices = "notices";
inline constexpr const char* kResults = "results";

inline constexpr Duration kServerLifetime = 30s;
inline constexpr Duration kMarkLifetime = 24h;
inline constexpr Duration kLeaseLifetime = 60s;
inline constexpr Duration kPlayingLifetime = 30s;
inline constexpr Duration kRosterLifetime = 10s;
inline constexpr Duration kCheckpointLifetime = 24h;
inline constexpr Duration kRefusedLifetime = 7 * 24h;
inline constexpr Duration kResultLifetime = 1h;
/// Longer than any token that it cancels.
inline constexpr Duration kRevocationLifetime = kResumeTokenLifetime + 1min;
inline constexpr Duration kNoticeLifetime = 5s;

inline std::string hex(auto id) { return fmt::format("{:016x}", static_cast<uint64_t>(id)); }

/// A ServerRecord.
inline Ref server(const std::string& id) { return {kServers, id}; }
/// A ServerMark. It is renewed for as long as the server reports.
inline Ref mark(const std::string& server) { return {kMarks, server}; }
/// A Lease.
inline Ref lease(uint64_t zone) { return {kLeases, hex(zone)}; }
inline Ref lease(const v1::Lease& of) { return lease(of.zone()); }
/// The description that a match starts with.
inline Ref match_settings(uint64_t zone) { return {"match-settings", hex(zone)}; }
/// A Roster.
inline Ref roster(uint64_t zone) { return {"rosters", hex(zone)}; }
/// A MatchResult. The first to be written stands.
inline Ref result(uint64_t zone) { return {kResults, hex(zone)}; }
/// A StoredCheckpoint.
inline Ref checkpoint(uint64_t zone, uint32_t slot) {
  return {"checkpoints", fmt::format("{}/{}", hex(zone), slot % 2)};
}
inline Ref refused_checkpoint(uint64_t zone, const v1::StoredCheckpoint& of) {
  return {"refused-checkpoints", fmt::format("{}/{}/{}", hex(zone), of.epoch(), of.tick())};
}
/// A Revocation.
inline Ref revocation(PlayerId player) { return {kRevocations, hex(player)}; }
/// A Notice.
inline Ref notice(uint64_t id) { return {kNotices, hex(id)}; }
/// A SendOverride. It is renewed for as long as a replica runs.
inline Ref send_override() { return {"meta", "send"}; }

inline std::string seats(uint64_t zone) { return "seats:" + hex(zone); }
/// Empty: only their number matters.
inline Ref seat(uint64_t zone, PlayerId player) { return {seats(zone), hex(player)}; }
/// A Whereabouts.
inline Ref whereabouts(PlayerId player) { return {"players", hex(player)}; }

inline std::string whereabouts_value(uint64_t zone, bool playing) {
  v1::Whereabouts value;
  value.set_zone(zone);
  value.set_playing(playing);
  return value.SerializeAsString();
}

/// An absent or unreadable value reads as an empty message.
template <class Message>
Message parse(const std::optional<std::string>& value) {
  Message message;
  if (value && !message.ParseFromString(*value)) message.Clear();
  return message;
}

}  // namespace reckon::tables
