#pragma once

#include <memory>

#include "core/transport.h"

namespace reckon::c_api {

/// One UDP socket that never blocks, for servers of both address families. It opens again if the system closes it.
/// Null if the system gives none.
std::unique_ptr<Transport> open_socket();

}  // namespace reckon::c_api
