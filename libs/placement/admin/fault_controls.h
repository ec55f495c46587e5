// What an operator can do about faults.
#pragma once

#include "placement/refusal.h"
#include "placement/replica.h"
#include "reckon/v1/admin.pb.h"

namespace reckon {

Answer<v1::GetFaultResponse> get_fault(Replica& replica, const v1::GetFaultRequest& request, Time now);
Answer<v1::DeleteFaultResponse> delete_fault(Replica& replica, const v1::DeleteFaultRequest& request, Time now);
/// `by` is the operator.
Answer<v1::ResetZoneResponse> reset_zone(Replica& replica, const v1::ResetZoneRequest& request, const std::string& by,
                                         Time now);
Answer<v1::RestoreZoneResponse> restore_zone(Replica& replica, const v1::RestoreZoneRequest& request,
                                             const std::string& by, Time now);
Answer<v1::AllowBuildResponse> allow_build(Replica& replica, const v1::AllowBuildRequest& request, Time now);

}  // namespace reckon
