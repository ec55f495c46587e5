#include "protocol/stepping/presumption.h"

#include "protocol/packets/inputs.h"

namespace reckon {
namespace {

/// How long a trend is taken to go on.
constexpr float kTrendSeconds = 0.1F;

bool is_yaw(const FieldAccess& field) { return field.role == Field::Role::kAim && field.component == 0; }

/// It takes two changes the same way to make a trend. A key going up or down is one step, and must not be carried on.
float trend_of(float change, float change_before) {
  if (change * change_before <= 0) return 0;
  return std::abs(change) < 2 * std::abs(change_before) ? change : 2 * change_before;
}

}  // namespace

Presumption::Presumption(const Model& model) : input_(neutral_input(model.input())) {}

void Presumption::follow(const Model& model, const Input& real) {
  const std::vector<FieldAccess>& fields = model.input().fields();
  const Input before = std::exchange(input_, real);
  for (size_t i = 0; i < fields.size(); ++i) {
    const FieldAccess& field = fields[i];
    if (field.role == Field::Role::kAction) field.set_word(input_, 0);
    const bool trends = field.role == Field::Role::kAim || field.role == Field::Role::kMove;
    if (!trends || !model.config().send.presume_turns) continue;
    float change = real.get<float>(field.offset) - before.get<float>(field.offset);
    if (is_yaw(field)) change = wrap_degrees(change);
    trend_[i] = trend_of(change, std::exchange(change_[i], change));
  }
}

const Input& Presumption::next(const Model& model) {
  const std::vector<FieldAccess>& fields = model.input().fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (trend_[i] == 0) continue;
    const FieldAccess& field = fields[i];
    trend_[i] *= kTrendSeconds / (kTrendSeconds + model.rate().seconds());
    const float value = input_.get<float>(field.offset) + trend_[i];
    field.set_code(input_, field.quantiser.code(is_yaw(field) ? wrap_degrees(value) : value));
  }
  return input_;
}

std::vector<uint32_t> Presumption::words(const Model& model) const {
  std::vector<uint32_t> words;
  for (size_t i = 0; i < model.input().fields().size(); ++i) {
    words.insert(words.end(), {model.input().fields()[i].word(input_), std::bit_cast<uint32_t>(change_[i]),
                               std::bit_cast<uint32_t>(trend_[i])});
  }
  return words;
}

void Presumption::set_words(const Model& model, std::span<const uint32_t> words) {
  for (size_t i = 0; i < std::min(model.input().fields().size(), words.size() / 3); ++i) {
    model.input().fields()[i].set_word(input_, words[3 * i]);
    change_[i] = std::bit_cast<float>(words[3 * i + 1]);
    trend_[i] = std::bit_cast<float>(words[3 * i + 2]);
  }
}

}  // namespace reckon
