#pragma once

#include "matchmaker/api/api.h"

namespace reckon {

/// `POST /v1/join`, for callers without gRPC.
HttpServer::Routes web_routes(const Api& api, int trusted_proxies);

}  // namespace reckon
