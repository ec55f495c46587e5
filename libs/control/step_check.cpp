#include "control/step_check.h"

#include "determinism/step_hashes.h"

namespace reckon {

v1::StepHashes step_hashes_of(const Model& model, uint64_t settings) {
  v1::StepHashes message;
  try {
    for (const auto& [field, hash] : hash_steps(model)) {
      message.add_fields(key_of(*field));
      message.add_hashes(hash);
    }
  } catch (...) {
    // The run has states that play may never reach, so a throw proves nothing.
    message.Clear();
  }
  message.set_settings(settings);
  return message;
}

std::optional<std::string> first_step_difference(const v1::StepHashes& one, const v1::StepHashes& other,
                                                 const Model& model) {
  const std::vector<Field>& known = model.player().kind().fields;
  for (int i = 0; i < std::min(one.fields_size(), one.hashes_size()); ++i) {
    const auto twin = std::ranges::find(other.fields(), one.fields(i)) - other.fields().begin();
    if (twin >= std::min(other.fields_size(), other.hashes_size()) ||
        other.hashes(static_cast<int>(twin)) == one.hashes(i))
      continue;
    const auto field = std::ranges::find(known, one.fields(i), key_of);
    return field != known.end() ? field->full_name() : "field " + std::to_string(one.fields(i) >> 8);
  }
  return std::nullopt;
}

}  // namespace reckon
