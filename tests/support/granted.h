#pragma once

#include <stdexcept>
#include <utility>

namespace reckon::testing {

/// The value of a Result or an Answer, or an exception that says why there is none.
template <class Outcome>
auto granted(Outcome outcome) {
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return std::move(*outcome);
}

}  // namespace reckon::testing
