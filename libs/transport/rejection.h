#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace reckon {

/// Why a datagram was dropped.
enum class Rejection : uint8_t {
  kMalformed,
  kOversized,
  kWrongProtocol,
  kUnknownSender,
  kReplayed,
  kForged,
  kTokenExpired,
  kTokenInvalid,
  kTokenReused,
  kWrongServer,
  kAlreadyConnected,
  kAlreadyDisconnected,
  kServerFull,
  kNoSession,
  kOverloaded,
  kOutOfOrder,
  kRateLimited,
  kBadPayload,
};

/// The values of the `reason` label, in the order of the enum.
inline constexpr auto kRejectionNames = std::to_array<std::string_view>(
    {"malformed", "oversized", "wrong_protocol", "unknown_sender", "replayed", "forged", "token_expired",
     "token_invalid", "token_reused", "wrong_server", "already_connected", "already_disconnected", "server_full",
     "no_session", "overloaded", "out_of_order", "rate_limited", "bad_payload"});
static_assert(kRejectionNames.size() == static_cast<size_t>(Rejection::kBadPayload) + 1);

}  // namespace reckon
