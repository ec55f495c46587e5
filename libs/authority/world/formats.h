// States leave a zone as lists of words, with a table that says which field each word is.
#pragma once

#include "protocol/model/model.h"
#include "reckon/v1/checkpoint.pb.h"

namespace reckon {

using Words = google::protobuf::RepeatedField<uint32_t>;

/// Nothing if the layout has no such field.
std::optional<size_t> index_of_field(const Layout& layout, uint32_t key);

v1::Formats formats_of(const Model& model);

void write_words(const Layout& layout, const State& state, Words& words);
/// The words must be in this layout's own order. Missing ones take their defaults.
State read_words(const Layout& layout, const Words& words);

/// Rewrites what another build saved into this build's formats.
class Translator {
 public:
  /// `ours` is formats_of(model). All three must outlive it.
  Translator(const Model& model, const v1::Formats& ours, const v1::Formats& theirs)
      : model_(model), ours_(ours), theirs_(theirs) {}

  /// False if this build has no such kind, or the entity is unsound.
  [[nodiscard]] bool translate(v1::SavedEntity& entity) const;
  /// Drops the entities that cannot be translated.
  void translate(v1::Checkpoint& checkpoint) const;

 private:
  const Model& model_;
  const v1::Formats& ours_;
  const v1::Formats& theirs_;
};

/// Whether a simulation with this model can take it. It says nothing of the fields' values.
bool is_sound(const Model& model, const v1::SavedEntity& entity);

using Points = google::protobuf::RepeatedField<float>;

inline void add_point(Points& list, Vec3 point) {
  for (const float value : {point.x, point.y, point.z}) list.Add(value);
}
inline Vec3 point_at(const Points& list, int index) {
  return {list[3 * index], list[3 * index + 1], list[3 * index + 2]};
}

}  // namespace reckon
