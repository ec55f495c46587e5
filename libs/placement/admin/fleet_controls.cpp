#include "placement/admin/fleet_controls.h"

#include "control/send_override.h"
#include "placement/api_values.h"
#include "placement/leases/liveness.h"
#include "placement/leases/moving.h"
#include "placement/seats/player_name.h"

namespace reckon {
namespace {

constexpr size_t kMaxNoticeBytes = 1024;
constexpr size_t kMaxNotices = 16;
constexpr size_t kMaxServerNameBytes = 64;
constexpr Duration kGivenUpAfter = 10s;

v1::SendPolicy in_force(const Replica& replica, const v1::SendPolicy& changed) {
  const SettingValues& settings = replica.setup.model->settings();
  const auto number = [&](const char* key) { return std::get<double>(settings.at(key)); };
  v1::SendPolicy policy;
  policy.set_policy(std::get<std::string>(settings.at("send.policy")));
  policy.set_rate_hz(number("send.rate_hz"));
  policy.set_k(number("send.k"));
  policy.set_position_tolerance_m(number("send.position_tolerance_m"));
  policy.set_aim_tolerance_deg(number("send.aim_tolerance_deg"));
  policy.MergeFrom(changed);
  return policy;
}

}  // namespace

Answer<v1::BroadcastResponse> broadcast(Replica& replica, const v1::BroadcastRequest& request, Time now) {
  if (auto refusal = check_text("text", request.text(), kMaxNoticeBytes)) return *refusal;
  v1::Notice notice;
  notice.set_id(replica.setup.entropy.draw<uint64_t>());
  notice.set_text(request.text());
  if (!request.zone().empty()) {
    const Answer<uint64_t> zone = parse_zone_id("zone", request.zone());
    if (!zone) return zone.error();
    if (!replica.store().get_one(tables::lease(*zone), now)) {
      return Refusal{Refusal::Code::kNotFound, "zone: there is no such zone"};
    }
    notice.set_zone(*zone);
  }
  Transaction posting{.limits = {{tables::kNotices, kMaxNotices}}};
  posting.put(tables::notice(notice.id()), notice.SerializeAsString(), tables::kNoticeLifetime);
  if (replica.store().commit(posting, now) == Commit::kDone) return v1::BroadcastResponse();
  return Refusal{Refusal::Code::kTooFast, "too many broadcasts: the limit is 16 in five seconds"};
}

std::optional<Refusal> mark_server(Replica& replica, const std::string& server, Marking marking, Time now) {
  if (auto refusal = check_text("server", server, kMaxServerNameBytes)) return refusal;
  const auto stored = replica.store().get({tables::server(server), tables::mark(server)}, now);
  if (!stored[0]) return Refusal{Refusal::Code::kNotFound, "server: there is no such server"};
  auto mark = tables::parse<v1::ServerMark>(stored[1]);
  mark.set_cordoned(true);
  if (marking == Marking::kDrained) mark.set_drained(true);
  Transaction change;
  if (marking == Marking::kNone) {
    change.erase(tables::mark(server));
    change.erase(tables::unreachable(server));
  } else {
    change.put(tables::mark(server), mark.SerializeAsString(), tables::kMarkLifetime);
  }
  replica.store().commit(change, now);
  // A silent server's zones cannot be moved, so the operator can only mean that it is dead.
  const auto record = tables::parse<v1::ServerRecord>(stored[0]);
  if (marking == Marking::kDrained && now - from_unix_ms(record.heard_unix_ms()) >= kGivenUpAfter)
    give_up(replica.store(), record, now);
  replica.refresh(now);
  return std::nullopt;
}

Answer<v1::MoveZoneResponse> move_zone(Replica& replica, const v1::MoveZoneRequest& request, Time now) {
  const Answer<uint64_t> zone = parse_zone_id("zone", request.zone());
  if (!zone) return zone.error();
  const Answer<v1::Lease> next = request_move(replica, *zone, request.server(), now);
  if (!next) return next.error();
  v1::MoveZoneResponse response;
  response.set_server(next->server());
  return response;
}

v1::GetSendPolicyResponse get_send_policy(Replica& replica, Time now) {
  v1::GetSendPolicyResponse response;
  *response.mutable_changed() = tables::parse<v1::SendPolicy>(replica.store().get_one(tables::send_override(), now));
  *response.mutable_in_force() = in_force(replica, response.changed());
  return response;
}

Answer<v1::SetSendPolicyResponse> set_send_policy(Replica& replica, const v1::SetSendPolicyRequest& request, Time now) {
  const std::optional<std::string> stored = replica.store().get_one(tables::send_override(), now);
  v1::SetSendPolicyResponse response;
  v1::SendPolicy& changed = *response.mutable_changed();
  if (!request.reset()) changed = tables::parse<v1::SendPolicy>(stored);
  changed.MergeFrom(request.changes());
  changed.DiscardUnknownFields();
  if (changed.has_policy()) {
    if (auto refusal = check_text("changes.policy", changed.policy(), 32)) return *refusal;
  }
  if (const Result<SendConfig> valid = overridden(replica.setup.model->settings(), changed); !valid) {
    return invalid("changes" + valid.error().message.substr(std::string_view("send").size()));
  }
  Transaction change;
  change.require(tables::send_override(), stored);
  change.put(tables::send_override(), changed.SerializeAsString(), 1h);
  if (replica.store().commit(change, now) != Commit::kDone) {
    return Refusal{Refusal::Code::kUnavailable, "someone else has just changed the policy; try again"};
  }
  *response.mutable_in_force() = in_force(replica, changed);
  return response;
}

}  // namespace reckon
