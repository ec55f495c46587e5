#include "authority/input/timeline.h"

namespace reckon {
namespace {

Input input_at(const Model& model, const InputBatch& batch, Tick tick) {
  return from_codes(model.input(), batch.inputs[tick - batch.first]);
}

}  // namespace

Timeline::Timeline(const Stage& stage, Tick now, const State& state)
    : now_(now),
      confirmed_(now),
      newest_received_(now),
      limit_(stage),
      early_(stage.model().rate().ticks(kMaxLead) + 1),
      presumption_(stage.model()),
      confirmed_presumption_(presumption_) {
  pushes_.reserve(kMaxPushes);
  limit_.record_shown(now, stage.model().player().position(state));
}

Timeline::Verdict Timeline::receive(const Stage& stage, State& state, const InputBatch& batch) {
  const Model& model = stage.model();
  const Tick last = std::min(batch.last(), now_ + model.rate().ticks(kMaxLead));
  if (batch.inputs.empty() || last < batch.first || last <= newest_received_) return {};
  if (std::exchange(frozen_, false)) ++surprises_;

  Verdict verdict;
  const Tick last_late = std::min(last, now_);
  if (batch.first <= now_ && last_late > newest_received_) {
    if (last_late > confirmed_) {
      if (batch.first <= confirmed_ + 1) verdict.presumption_error_m = rewrite(stage, state, batch, last_late);
      verdict.refused = !verdict.presumption_error_m;
      if (verdict.refused) settle();
    }
    // Even an input that came too late to count is the best guess at the next one.
    if (!verdict.presumption_error_m && confirmed_ == now_) {
      for (Tick tick = std::max(batch.first, last_late - 1); tick <= last_late; ++tick) {
        presumption_.follow(model, input_at(model, batch, tick));
      }
    }
  }
  for (Tick tick = std::max({batch.first, now_ + 1, newest_received_ + 1}); tick <= last; ++tick) {
    early_[tick.count] = {tick, input_at(model, batch, tick)};
  }
  newest_received_ = last;
  return verdict;
}

std::optional<float> Timeline::rewrite(const Stage& stage, State& state, const InputBatch& batch, Tick last_real) {
  const Model& model = stage.model();
  State replayed = confirmed_state_;
  Presumption presumption = confirmed_presumption_;
  float error_m = 0;
  for (Tick tick = confirmed_ + 1; tick <= now_; ++tick) {
    if (tick <= last_real) {
      const Input real = input_at(model, batch, tick);
      presumption.follow(model, real);
      stage.replay(replayed, real, tick, pushes_);
    } else {
      stage.replay(replayed, presumption.next(model), tick, pushes_);
    }
    const Vec3 position = model.player().position(replayed);
    if (!limit_.allows(tick, now_, position)) return std::nullopt;
    error_m = std::max(error_m, distance(position, limit_.shown(tick)));
    // A refusal further on settles the whole path, so nothing reads these if it comes to that.
    if (tick == last_real && tick < now_) {
      confirmed_state_ = replayed;
      confirmed_presumption_ = presumption;
    }
  }
  state = replayed;
  presumption_ = presumption;
  confirmed_ = last_real;
  std::erase_if(pushes_, [&](const Push& push) { return push.tick <= confirmed_; });
  return error_m;
}

void Timeline::advance(const Stage& stage, State& state, Tick tick) {
  const Model& model = stage.model();
  jump_ = model.player().position(state) - limit_.shown(now_);
  const Input* real = early_input(tick);
  const bool skipped = tick != now_ + 1;
  const bool silent = real == nullptr && tick - confirmed_ > model.rate().ticks(model.config().session.freeze_after);
  if (skipped || silent || (real != nullptr && confirmed_ != now_)) settle();
  frozen_ = frozen_ || (silent && !skipped);

  if (frozen_) {
    model.player().set_velocity(state, {});
  } else if (real != nullptr) {
    presumption_.follow(model, *real);
    stage.step(state, *real, tick);
  } else {
    if (confirmed_ == now_) {
      confirmed_state_ = state;
      confirmed_presumption_ = presumption_;
    }
    stage.step(state, presumption_.next(model), tick);
  }
  now_ = tick;
  if (frozen_ || skipped || real != nullptr) confirmed_ = tick;
  limit_.record_shown(tick, model.player().position(state));
  limit_.refill();
}

const Input* Timeline::early_input(Tick tick) const {
  return tick <= newest_received_ && early_[tick.count].tick == tick ? &early_[tick.count].input : nullptr;
}

State Timeline::foresee(const Stage& stage, State state, int64_t ticks) const {
  Presumption presumption = presumption_;
  for (Tick tick = now_ + 1; tick <= now_ + ticks && !frozen_; ++tick) {
    const Input* real = early_input(tick);
    if (real != nullptr) presumption.follow(stage.model(), *real);
    stage.step(state, real != nullptr ? *real : presumption.next(stage.model()), tick);
  }
  return state;
}

void Timeline::push(const Stage& stage, State& state, const Push& push) {
  const Layout& layout = stage.model().player();
  const Vec3 before = layout.position(state);
  apply(push, stage.model(), state);
  limit_.record_shown(now_, limit_.shown(now_) + (layout.position(state) - before));
  if (push.op != Push::Op::kCommand) ++surprises_;
  if (confirmed_ == now_) return;
  pushes_.size() < kMaxPushes ? pushes_.push_back(push) : settle();
}

void Timeline::overwrite(State& state, const FieldAccess& field, uint32_t word) {
  field.set_word(state, word);
  field.set_word(confirmed_state_, word);
}

void Timeline::settle() {
  confirmed_ = now_;
  pushes_.clear();
  ++surprises_;
}

}  // namespace reckon
