#pragma once

#include <array>

#include "reckon/result.h"

namespace reckon {

/// Why a call was not carried out. The services turn the code into a gRPC or an HTTP status.
struct Refusal {
  enum class Code : uint8_t {
    kInvalid,
    kUnauthenticated,
    kForbidden,
    kBanned,
    kNotFound,
    kConflict,
    kWrongState,
    kFull,
    kTooFast,
    kUnavailable,
  };

  /// By code. Callers match on these, so they never change.
  static constexpr std::array kReasons = {"invalid",  "unauthenticated", "forbidden", "banned",   "not_found",
                                          "conflict", "wrong_state",     "full",      "too_fast", "unavailable"};
  static_assert(kReasons.size() == static_cast<size_t>(Code::kUnavailable) + 1);

  [[nodiscard]] const char* reason() const { return kReasons[static_cast<size_t>(code)]; }

  Code code{};
  std::string message;
};

inline Refusal invalid(std::string message) { return {Refusal::Code::kInvalid, std::move(message)}; }

template <class T>
using Answer = Result<T, Refusal>;

}  // namespace reckon
