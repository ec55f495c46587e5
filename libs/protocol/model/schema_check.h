#pragma once

#include "reckon/result.h"
#include "reckon/schema.h"

namespace reckon {

using detail::CommandType;
using detail::Cooldown;
using detail::MessageName;
using detail::PartType;

inline constexpr size_t kMaxKinds = 32;
inline constexpr size_t kMaxCooldownGroups = 8;
inline constexpr size_t kMaxNameBytes = 64;

/// What every schema must satisfy, whether declared here or described by a zone.
Problem check_schema(const Schema& schema);
/// Every byte of each declared struct belongs to one field, or is padding. An undeclared member would be predicted
/// and never corrected.
Problem check_coverage(const Schema& schema);

}  // namespace reckon
