#pragma once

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
    /// Its message starts "too many", which is how a caller tells it from kFull.
    kTooFast,
    kUnavailable,
  };

  Code code{};
  std::string message;
};

inline Refusal invalid(std::string message) { return {Refusal::Code::kInvalid, std::move(message)}; }

template <class T>
using Answer = Result<T, Refusal>;

}  // namespace reckon
