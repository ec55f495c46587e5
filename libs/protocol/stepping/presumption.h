#pragma once

#include "protocol/model/model.h"

namespace reckon {

/// The input that the zone steps with when the real one has not come: the last one without its one-shot actions, and
/// with any steady change of aim or movement carried on as it dies away. The client runs the same, to know what the
/// zone believes.
class Presumption {
 public:
  explicit Presumption(const Model& model);

  /// Takes each real input, in order.
  void follow(const Model& model, const Input& real);
  /// The input for one more tick without news.
  const Input& next(const Model& model);
  [[nodiscard]] const Input& input() const { return input_; }

  /// All that it knows, for another server to carry on from: three words for each input field.
  [[nodiscard]] std::vector<uint32_t> words(const Model& model) const;
  void set_words(const Model& model, std::span<const uint32_t> words);

 private:
  Input input_;
  // By field: how much it changed in the last real tick, and how much it is presumed to change in the next.
  std::array<float, kMaxInputFields> change_{};
  std::array<float, kMaxInputFields> trend_{};
};

}  // namespace reckon
