#pragma once

#include "reckon/result.h"

namespace reckon {

/// Why a call was not carried out. The services turn the code into a gRPC or an HTTP status.
struct Refusal {
  enum class Code : uint8_t {
    kInvalid,
    kUnauthenticated,
    kForbidden,
    kNotFound,
    kConflict,
    kWrongState,
    kFull,
    kTooFast,
    kUnavailable,
  };

  Code code{};
  std::string message;
};

template <class T>
using Answer = Result<T, Refusal>;

}  // namespace reckon
