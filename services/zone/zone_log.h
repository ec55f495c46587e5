#pragma once

#include "fleet/hosting/node_callbacks.h"

namespace reckon {

/// Callbacks that write to the program's log. They record nothing.
NodeCallbacks logging_callbacks();

}  // namespace reckon
