// Whether two builds step a player alike, so that they can serve the same clients.
#pragma once

#include <functional>

#include "protocol/model/model.h"
#include "reckon/v1/fleet.pb.h"

namespace reckon {

/// Returns what the work returns, or an empty string if it crashes or hangs. Without one, the work runs unguarded.
using Sandbox = std::function<std::string(const std::function<std::string()>& work)>;

/// `settings` is the hash of the description that the model was made from. The run has states that play may never
/// reach, so a failure of the game proves nothing: the result then has no fields.
v1::StepHashes step_hashes_of(const Model& model, uint64_t settings, const Sandbox& sandbox = {});
/// The name in `model` of a field that both have, and that they step differently.
std::optional<std::string> first_step_difference(const v1::StepHashes& one, const v1::StepHashes& other,
                                                 const Model& model);

}  // namespace reckon
