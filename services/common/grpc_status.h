#pragma once

#include <grpcpp/support/status.h>

#include <algorithm>
#include <array>

#include "placement/refusal.h"

namespace reckon {

/// By Refusal::Code.
inline constexpr std::array kGrpcCodes = {grpc::INVALID_ARGUMENT,   grpc::UNAUTHENTICATED,    grpc::PERMISSION_DENIED,
                                          grpc::NOT_FOUND,          grpc::ALREADY_EXISTS,     grpc::FAILED_PRECONDITION,
                                          grpc::RESOURCE_EXHAUSTED, grpc::RESOURCE_EXHAUSTED, grpc::UNAVAILABLE};
static_assert(kGrpcCodes.size() == static_cast<size_t>(Refusal::Code::kUnavailable) + 1);

inline grpc::Status to_status(const Refusal& refusal) {
  return {kGrpcCodes[static_cast<size_t>(refusal.code)], refusal.message};
}

/// Whatever has no code of its own, such as a time-out, counts as unavailable.
inline Refusal to_refusal(const grpc::Status& status) {
  const auto* known = std::find(kGrpcCodes.begin(), kGrpcCodes.end() - 1, status.error_code());
  return {static_cast<Refusal::Code>(known - kGrpcCodes.begin()), status.error_message()};
}

}  // namespace reckon
