#pragma once

#include <stdexcept>

#include "reckon/result.h"

namespace reckon {

/// Ends the program with one line and exit status 1.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ends the program with one line and exit status 2: a flag or a file is wrong.
class UsageError : public Failure {
 public:
  using Failure::Failure;
};

template <class T>
T value_or_throw(Result<T> result) {
  if (!result) throw UsageError(result.error().message);
  return std::move(*result);
}

/// The value, or a UsageError that starts with `source`: a flag or a file.
template <class T>
T value_or_throw(Result<T> result, const std::string& source) {
  if (!result) throw UsageError(source + ": " + result.error().message);
  return std::move(*result);
}

}  // namespace reckon
