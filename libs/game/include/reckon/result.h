#pragma once

#include <cassert>
#include <optional>
#include <string>
#include <utility>

namespace reckon {

/// One line for a person, naming the cause.
struct Error {
  std::string message;
};

/// What a check returns: nothing if all is well.
using Problem = std::optional<Error>;

/// Internal: a value or an error. The client core is built without exceptions.
template <class T, class E = Error>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}  // NOLINT(google-explicit-constructor): `return value;`
  Result(E error) : error_(std::move(error)) {}  // NOLINT(google-explicit-constructor): `return Error{...};`

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

  [[nodiscard]] const E& error() const {
    assert(!value_);
    return error_;
  }

 private:
  std::optional<T> value_;
  E error_;
};

}  // namespace reckon
