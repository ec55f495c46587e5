#pragma once

#include "protocol/model/model.h"

namespace reckon {

struct FieldHash {
  const Field* field = nullptr;
  uint32_t hash = 0;
};

/// What step(), allows() and act() do to each of a player's fields, on a fixed run of inputs. Builds that may share a
/// fleet agree on every field that both have: the run depends neither on which others there are, nor on their defaults.
std::vector<FieldHash> hash_steps(const Model& model);

}  // namespace reckon
