#pragma once

#include "matchmaker/api/api.h"

namespace reckon {

/// Serves reckon.v1, health and reflection, on threads of its own.
class GrpcServer {
 public:
  /// Or a Failure.
  GrpcServer(const Address& address, const std::optional<CertificateFiles>& tls, const Api& api);
  ~GrpcServer();

  [[nodiscard]] const Address& address() const;

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace reckon
