#include "protocol/presumption.h"

#include "protocol/inputs.h"

namespace reckon {
namespace {

/// How long a turn of the aim is taken to go on.
constexpr float kTurnSeconds = 0.1F;

}  // namespace

Presumption::Presumption(const Model& model) : input_(neutral_input(model.input())) {}

void Presumption::follow(const Model& model, const Input& real) {
  const Layout& layout = model.input();
  if (model.config().send.presume_turns) {
    const Aim before = layout.aim(input_);
    const Aim now = layout.aim(real);
    turn_ = {wrap_degrees(now.yaw - before.yaw), now.pitch - before.pitch};
  }
  input_ = real;
  for (const FieldAccess& field : layout.fields()) {
    if (field.role == Field::Role::kAction) field.set_word(input_, 0);
  }
}

const Input& Presumption::next(const Model& model) {
  if (turn_ == Aim{}) return input_;
  const float kept = kTurnSeconds / (kTurnSeconds + model.rate().seconds());
  turn_ = {turn_.yaw * kept, turn_.pitch * kept};
  const Aim aim = model.input().aim(input_);
  model.input().set_aim(input_, {wrap_degrees(aim.yaw + turn_.yaw), std::clamp(aim.pitch + turn_.pitch, -90.F, 90.F)});
  return input_;
}

}  // namespace reckon
