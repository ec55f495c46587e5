#include "placement/admin/fault_controls.h"

#include "control/printable.h"
#include "placement/api_values.h"
#include "placement/faults/fault_records.h"
#include "placement/faults/zone_change.h"

namespace reckon {
namespace {

using Code = Refusal::Code;

/// Returns the record of the state that the cell had, which is stored only if it had one.
Answer<v1::Fault> reopen(Replica& replica, uint64_t zone, const v1::SetAsideState& state, const std::string& why,
                         Time now) {
  if (is_match(ZoneId{zone})) return Refusal{Code::kWrongState, "zone: it is a match, and not a cell of the world"};
  ZoneChange change(replica, zone, now);
  if (!change.has_lease()) return Refusal{Code::kNotFound, "zone: there is no such zone, or its instance is closed"};
  v1::Fault record;
  record.set_id(tables::fault_id(replica.setup.entropy.draw<uint64_t>()));
  *record.mutable_time() = to_timestamp(now);
  record.set_zone(tables::hex(zone));
  record.set_kind(v1::FAULT_KIND_RESET);
  record.set_message(printable(why, 256));
  record.set_outcome(v1::FAULT_OUTCOME_SET_ASIDE);
  if (!change.set_aside(record)) return Refusal{Code::kFull, "256 states are set aside already; delete a fault first"};
  if (record.has_state()) write_fault(replica.store(), record, "", change.transaction(), now);
  change.replace_checkpoints(state);
  change.history().Clear();
  change.end_sessions();
  change.release(ZoneChange::kLeastClosure, 0s);
  if (change.commit() != Commit::kDone)
    return Refusal{Code::kUnavailable, "zone: its lease has just changed; try again"};
  replica.refresh(now);
  return record;
}

}  // namespace

Answer<v1::GetFaultResponse> get_fault(Replica& replica, const v1::GetFaultRequest& request, Time now) {
  const Answer<v1::Fault> fault = find_fault(replica.store(), "id", request.id(), now);
  if (!fault) return fault.error();
  v1::GetFaultResponse response;
  *response.mutable_fault() = *fault;
  response.set_recording(replica.store().get_one(tables::fault_recording(request.id()), now).value_or(""));
  return response;
}

Answer<v1::DeleteFaultResponse> delete_fault(Replica& replica, const v1::DeleteFaultRequest& request, Time now) {
  if (const Answer<v1::Fault> fault = find_fault(replica.store(), "id", request.id(), now); !fault)
    return fault.error();
  Transaction deletion;
  erase_fault(request.id(), deletion);
  replica.store().commit(deletion, now);
  return v1::DeleteFaultResponse();
}

Answer<v1::ResetZoneResponse> reset_zone(Replica& replica, const v1::ResetZoneRequest& request, const std::string& by,
                                         Time now) {
  const Answer<uint64_t> zone = parse_zone_id("zone", request.zone());
  if (!zone) return zone.error();
  const Answer<v1::Fault> record = reopen(replica, *zone, {}, "reset by " + by, now);
  if (!record) return record.error();
  v1::ResetZoneResponse response;
  if (record->has_state()) *response.mutable_set_aside() = *record;
  return response;
}

Answer<v1::RestoreZoneResponse> restore_zone(Replica& replica, const v1::RestoreZoneRequest& request,
                                             const std::string& by, Time now) {
  const Answer<v1::Fault> fault = find_fault(replica.store(), "fault", request.fault(), now);
  if (!fault) return fault.error();
  const std::optional<std::string> state = replica.store().get_one(tables::set_aside(fault->id()), now);
  const Answer<uint64_t> zone = parse_zone_id("fault", fault->zone());
  if (!state || !zone) return Refusal{Code::kWrongState, "fault: it set no state aside"};
  const Answer<v1::Fault> record = reopen(replica, *zone, tables::parse<v1::SetAsideState>(state),
                                          by + " restored " + fault->id() + " over it", now);
  if (!record) return record.error();
  v1::RestoreZoneResponse response;
  response.set_zone(fault->zone());
  if (record->has_state()) *response.mutable_set_aside() = *record;
  return response;
}

Answer<v1::AllowBuildResponse> allow_build(Replica& replica, const v1::AllowBuildRequest& request, Time now) {
  const Ref ref = tables::barred_build(request.build());
  if (!replica.store().get_one(ref, now)) return Refusal{Code::kNotFound, "build: no such build is barred"};
  Transaction lifting;
  lifting.erase(ref);
  replica.store().commit(lifting, now);
  replica.refresh(now);
  return v1::AllowBuildResponse();
}

}  // namespace reckon
