#pragma once

#include "reckon/v1/fleet.pb.h"

namespace reckon {

/// Empty if the lease has never had one.
inline const v1::Standby& standby_of(const v1::Lease& lease) {
  return lease.standby().epoch() == lease.epoch() ? lease.standby() : v1::Standby::default_instance();
}

}  // namespace reckon
