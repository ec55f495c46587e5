// A zone's state, so exactly that the calls that follow give the same states again. A checkpoint is not enough for
// that: it loses the order of entities, for one.
#pragma once

#include "authority/world/zone_state.h"

namespace reckon {

v1::Checkpoint save_exactly(const ZoneState& zone);
/// `zone` must be empty, and at the tick of `saved`.
void restore_exactly(ZoneState& zone, const v1::Checkpoint& saved);

}  // namespace reckon
