#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "net/certificate.h"
#include "net/tcp_listener.h"

struct MHD_Daemon;

namespace reckon {

/// A small HTTP server on threads of its own.
class HttpServer {
 public:
  static constexpr size_t kMaxBodyBytes = 16 * 1024;

  struct Request {
    std::string body;
    std::string authorization;
    Address peer;
    /// X-Forwarded-For, which anyone may have written.
    std::string forwarded_for;
  };
  struct Response {
    int status = 200;
    std::string body;
    std::string content_type = "text/plain; charset=utf-8";
    std::map<std::string, std::string> headers;
  };
  struct Route {
    std::string method;
    std::function<Response(const Request&)> handle;
  };
  /// By path.
  using Routes = std::map<std::string, Route>;

  /// With `tls` it serves HTTPS alone. Or a Failure.
  HttpServer(const Address& address, int threads, Routes routes, const std::optional<CertificateFiles>& tls = {});
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  Routes routes_;
  std::unique_ptr<Certificate> certificate_;
  Address address_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace reckon
