#include "client/prediction/send_policy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "protocol/model/layout.h"
#include "reckon/schema.h"
#include "wire/time.h"

namespace reckon {
namespace {

constexpr Duration kHeartbeat = 1s;
constexpr Duration kRepeatAfter = 50ms;

/// From 1, for the same direction, to 2, for the opposite.
double change_factor(Vec3 now, Vec3 then) { return (1.0 - dot(now, then)) / 2 + 1; }

}  // namespace

SendPolicy::SendPolicy(const Stage& stage, const Prediction& prediction)
    : stage_(stage),
      model_(stage.model()),
      prediction_(prediction),
      sent_tick_(prediction.tick()),
      previous_input_(neutral_input(model_.input())),
      following_(model_),
      sent_presumption_(model_),
      zones_presumption_(model_),
      shadow_(prediction.state()) {}

void SendPolicy::observe(const Input& input, Link link) {
  policy_ = link.policy.value_or(stage_.send().policy);
  following_.follow(model_, input);
  step_shadow(prediction_.tick());
  Reason reason = Reason::kNone;
  switch (policy_) {
    case SendConfig::Policy::kFixed:
      reason = fixed();
      break;
    case SendConfig::Policy::kPaper:
      reason = paper(input);
      break;
    case SendConfig::Policy::kBounded:
      reason = bounded(input, link);
      break;
  }
  reason_ = std::max({reason_, reason, is_urgent(input) ? Reason::kNews : Reason::kNone});
  previous_input_ = input;
}

bool SendPolicy::is_urgent(const Input& input) const {
  return std::ranges::any_of(model_.input().fields(), [&](const FieldAccess& field) {
    if (field.role == Field::Role::kAction) return field.word(input) != 0;
    return field.role == Field::Role::kPlain && field.word(input) != field.word(previous_input_);
  });
}

SendPolicy::Reason SendPolicy::fixed() {
  fixed_credit_ += stage_.send().rate_hz;
  if (fixed_credit_ < model_.rate().hz()) return Reason::kNone;
  fixed_credit_ = std::fmod(fixed_credit_, model_.rate().hz());
  return Reason::kRoutine;
}

// Oh and Shim (2023): the interval shrinks along a sigmoid as the player travels, turns and changes direction.
SendPolicy::Reason SendPolicy::paper(const Input& input) {
  repeats_ = true;
  const Vec3 travel = heading();
  const bool stopped = std::exchange(was_moving_, travel != Vec3{}) && !was_moving_;
  if (stopped) return Reason::kNews;
  const double exponent = stage_.send().k * distance(prediction_.position(), sent_position_) *
                          change_factor(direction(model_.input().aim(input)), direction(sent_aim_)) *
                          change_factor(travel, sent_heading_);
  const double elapsed_s = static_cast<double>(prediction_.tick() - sent_tick_) / model_.rate().hz();
  if (elapsed_s >= 2 / (1 + std::exp(exponent))) return Reason::kNews;
  return repeat_is_due() ? Reason::kRoutine : Reason::kNone;
}

SendPolicy::Reason SendPolicy::bounded(const Input& input, Link link) {
  const SendConfig& config = stage_.send();
  repeats_ = link.losing_packets;
  const auto moved = [&](const FieldAccess& field) {
    return field.role == Field::Role::kMove && field.word(input) != field.word(previous_input_);
  };
  if (strayed_ || (config.position_tolerance_m == 0 && std::ranges::any_of(model_.input().fields(), moved))) {
    return Reason::kNews;
  }
  const auto is_off = [&](Vec3 position, Aim aim) {
    return distance(prediction_.position(), position) > config.position_tolerance_m ||
           turn_between(model_.input().aim(input), aim) > config.aim_tolerance_deg;
  };
  // A facing that follows from the inputs, like a ship's, rather than being one of them.
  const bool has_turned =
      model_.input().find(Field::Role::kAim) == nullptr &&
      turn_between(model_.player().aim(prediction_.state()), model_.player().aim(shadow_)) > config.aim_tolerance_deg;
  // A zone that does not presume shows what it was last sent, and still limits rewrites against the presumed path.
  strayed_ = is_off(model_.player().position(shadow_), shadow_aim_) || has_turned ||
             (!config.presume && is_off(sent_position_, sent_aim_));
  // A packet sent with the next tick still arrives before the zone runs this one, and carries one input more. On a
  // lossy link that spare tick is better spent on the repeat.
  const bool can_wait = config.look_ahead && link.frames_are_prompt && !link.losing_packets;
  if (strayed_ && !can_wait) return Reason::kNews;
  const bool quiet = prediction_.tick() - sent_tick_ >= model_.rate().ticks(kHeartbeat);
  return quiet || link.ack_overdue || repeat_is_due() ? Reason::kRoutine : Reason::kNone;
}

void SendPolicy::step_shadow(Tick tick) {
  const Input& presumed = zones_presumption_.next(model_);
  if (policy_ != SendConfig::Policy::kBounded) return;
  stage_.replay(shadow_, presumed, tick, prediction_.pushes());
  shadow_aim_ = model_.input().aim(presumed);
}

void SendPolicy::sent() {
  sent_tick_ = prediction_.tick();
  const bool paper = policy_ == SendConfig::Policy::kPaper;
  // The paper's repeat keeps its time. Under `bounded`, any packet does the work of a pending one.
  if (repeat_is_due() || !paper) repeat_at_.reset();
  if (reason_ == Reason::kNews && repeats_ && !repeat_at_) {
    repeat_at_ = sent_tick_ + (kRepeatAfter + model_.rate().period() - 1us) / model_.rate().period();
  }
  reason_ = Reason::kNone;
  strayed_ = false;

  sent_position_ = prediction_.position();
  sent_heading_ = heading();
  zones_presumption_ = sent_presumption_ = following_;
  shadow_ = prediction_.state();
  sent_aim_ = shadow_aim_ = model_.input().aim(previous_input_);
}

void SendPolicy::resync() {
  if (sent_tick_ < prediction_.confirmed_tick()) {
    hurry();
    return;
  }
  shadow_ = prediction_.state_at(sent_tick_);
  zones_presumption_ = sent_presumption_;
  for (Tick tick = sent_tick_ + 1; tick <= prediction_.tick(); ++tick) step_shadow(tick);
}

}  // namespace reckon
