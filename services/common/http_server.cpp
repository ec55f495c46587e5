#include "common/http_server.h"

#include <civetweb.h>
#include <unistd.h>

#include <thread>

#include "common/failure.h"
#include "common/files.h"
#include "common/log.h"
#include "common/net_address.h"

namespace reckon {
namespace {

/// Nothing if it is over the limit.
std::optional<std::string> read_body(mg_connection* connection) {
  std::string body(HttpServer::kMaxBodyBytes + 1, '\0');
  size_t size = 0;
  for (int got = 0; size < body.size() && (got = mg_read(connection, &body[size], body.size() - size)) > 0;)
    size += got;
  if (size == body.size()) return std::nullopt;
  body.resize(size);
  return body;
}

void send(mg_connection* connection, const HttpServer::Response& response) {
  mg_response_header_start(connection, response.status);
  mg_response_header_add(connection, "Content-Type", response.content_type.c_str(), -1);
  mg_response_header_add(connection, "Content-Length", std::to_string(response.body.size()).c_str(), -1);
  mg_response_header_add(connection, "Cache-Control", "no-store", -1);
  mg_response_header_add(connection, "X-Content-Type-Options", "nosniff", -1);
  mg_response_header_send(connection);
  if (std::string_view(mg_get_request_info(connection)->request_method) == "HEAD") return;
  mg_write(connection, response.body.data(), response.body.size());
}

}  // namespace

void check_tcp_port_is_free(const Address& address) {
  SocketAddress raw{};
  const socklen_t size = to_socket_address(address, raw);
  const int probe = socket(raw.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const bool bound = probe >= 0 && bind(probe, &raw.any, size) == 0;
  const std::string cause = last_system_error();
  close(probe);
  if (!bound) throw Failure("cannot listen on TCP " + to_string(address) + ": " + cause);
}

HttpServer::HttpServer(const Address& address, int threads, Routes routes)
    : routes_(std::move(routes)), address_(address) {
  static const unsigned features = mg_init_library(MG_FEATURES_IPV6);
  (void)features;
  check_tcp_port_is_free(address);
  const std::string port = to_string(address);
  const std::string thread_count = std::to_string(threads);
  std::array<const char*, 11> options = {"listening_ports",    port.c_str(), "num_threads",    thread_count.c_str(),
                                         "request_timeout_ms", "3000",       "listen_backlog", "1024",
                                         "tcp_nodelay",        "1",          nullptr};
  mg_callbacks callbacks{};
  callbacks.log_message = [](const mg_connection*, const char*) { return 1; };
  callbacks.begin_request = [](mg_connection* connection) {
    const auto* self = static_cast<const HttpServer*>(mg_get_user_data(mg_get_context(connection)));
    Response response;
    try {
      response = self->answer(connection);
    } catch (const std::exception& error) {
      log::error("an HTTP request failed", {{"error", error.what()}});
      response = {500, "internal error\n"};
    }
    send(connection, response);
    return response.status;
  };
  context_ = mg_start(&callbacks, this, options.data());
  if (context_ == nullptr) throw Failure("cannot listen on TCP " + port);
  mg_server_port bound{};
  mg_get_server_ports(context_, 1, &bound);
  address_.port = bound.port;
}

// civetweb looks at its stop flag every two seconds, or when someone connects.
HttpServer::~HttpServer() {
  const std::jthread knocker([this](const std::stop_token& stopped) {
    SocketAddress raw{};
    const socklen_t size = to_socket_address(address_, raw);
    while (!stopped.stop_requested()) {
      std::this_thread::sleep_for(10ms);
      const int knock = socket(raw.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
      [[maybe_unused]] const int outcome = connect(knock, &raw.any, size);
      close(knock);
    }
  });
  mg_stop(context_);
}

HttpServer::Response HttpServer::answer(mg_connection* connection) const {
  const mg_request_info* info = mg_get_request_info(connection);
  const auto route = routes_.find(info->local_uri != nullptr ? info->local_uri : "");
  if (route == routes_.end()) return {404, "not found\n"};
  const std::string_view method = info->request_method;
  if ((method == "HEAD" ? "GET" : method) != route->second.method) return {405, "use " + route->second.method + "\n"};

  const char* expect = mg_get_header(connection, "Expect");
  const bool too_long = std::cmp_greater(info->content_length, kMaxBodyBytes);
  if (expect != nullptr && !too_long) mg_printf(connection, "HTTP/1.1 100 Continue\r\n\r\n");
  std::optional<std::string> body = "";
  if (method == "POST") body = too_long && expect != nullptr ? std::nullopt : read_body(connection);
  if (!body) return {413, "the body is over 16 kB\n"};
  const char* authorization = mg_get_header(connection, "Authorization");
  return route->second.handle({std::move(*body), authorization != nullptr ? authorization : "", info->remote_addr});
}

}  // namespace reckon
