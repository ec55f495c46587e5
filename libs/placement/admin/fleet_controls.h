// What an operator can tell the fleet. Zone servers hear of it in the answer to their next report.
#pragma once

#include "placement/refusal.h"
#include "placement/replica.h"
#include "reckon/v1/admin.pb.h"

namespace reckon {

Answer<v1::BroadcastResponse> broadcast(Replica& replica, const v1::BroadcastRequest& request, Time now);

enum class Marking : uint8_t { kNone, kCordoned, kDrained };
/// Cordoning a server that is being drained leaves it so.
std::optional<Refusal> mark_server(Replica& replica, const std::string& server, Marking marking, Time now);

Answer<v1::MoveZoneResponse> move_zone(Replica& replica, const v1::MoveZoneRequest& request, Time now);

v1::GetSendPolicyResponse get_send_policy(Replica& replica, Time now);
Answer<v1::SetSendPolicyResponse> set_send_policy(Replica& replica, const v1::SetSendPolicyRequest& request, Time now);

}  // namespace reckon
