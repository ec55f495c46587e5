#pragma once

#include "placement/replica.h"

namespace reckon {

/// Adds to `response` what the server that sent `request` is to start, to move and to know.
void write_orders(Replica& replica, const v1::LinkRequest& request, v1::LinkResponse& response, Time now);

}  // namespace reckon
