#pragma once

#include <functional>
#include <map>
#include <string>

#include "transport/address.h"

struct mg_context;
struct mg_connection;

namespace reckon {

/// A small HTTP server on threads of its own.
class HttpServer {
 public:
  static constexpr size_t kMaxBodyBytes = 16 * 1024;

  struct Request {
    std::string body;
    std::string authorization;
    /// The caller's IP address.
    std::string peer;
  };
  struct Response {
    int status = 200;
    std::string body;
    std::string content_type = "text/plain; charset=utf-8";
  };
  struct Route {
    std::string method;
    std::function<Response(const Request&)> handle;
  };
  /// By path.
  using Routes = std::map<std::string, Route>;

  /// Or a Failure.
  HttpServer(const Address& address, int threads, Routes routes);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  Response answer(mg_connection* connection) const;

  Routes routes_;
  Address address_;
  mg_context* context_ = nullptr;
};

/// Throws a Failure that names the cause if nothing can listen there. The libraries that do listen only say "no".
void check_tcp_port_is_free(const Address& address);

}  // namespace reckon
