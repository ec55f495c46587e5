#include "control/step_check.h"

#include "determinism/step_hashes.h"

namespace reckon {

v1::StepHashes step_hashes_of(const Model& model, uint64_t settings, const Sandbox& sandbox) {
  const auto run = [&] {
    v1::StepHashes hashes;
    try {
      for (const auto& [field, hash] : hash_steps(model)) {
        hashes.add_fields(key_of(*field));
        hashes.add_hashes(hash);
      }
    } catch (...) {
      hashes.Clear();
    }
    return hashes.SerializeAsString();
  };
  v1::StepHashes message;
  if (!message.ParseFromString(sandbox ? sandbox(run) : run())) message.Clear();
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
