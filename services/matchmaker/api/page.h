#pragma once

#include "net/http_server.h"

namespace reckon {

/// The files that reckon_embed_page() put in this program, if any.
HttpServer::Routes page_routes();

}  // namespace reckon
