// Whether two builds step a player alike, so that they can serve the same clients.
#pragma once

#include "protocol/model/model.h"
#include "reckon/v1/fleet.pb.h"

namespace reckon {

/// `settings` is the hash of the description that the model was made from. It has no fields if the game throws.
v1::StepHashes step_hashes_of(const Model& model, uint64_t settings);
/// The name in `model` of a field that both have, and that they step differently.
std::optional<std::string> first_step_difference(const v1::StepHashes& one, const v1::StepHashes& other,
                                                 const Model& model);

}  // namespace reckon
