#pragma once

#include "protocol/push.h"

namespace reckon {

/// Where a player is stepped, on either side: the game, the zone's bounds, and the shared state of recent ticks.
class Stage {
 public:
  Stage(std::shared_ptr<const Model> model, Bounds bounds) : model_(std::move(model)), bounds_(bounds) {
    shared_.push_back({Tick{}, model_->shared().kind().initial});
  }

  void step(State& player, const Input& input, Tick tick) const {
    model_->game().step_state(player, input, tick, world(tick));
  }

  /// Steps, then does again those of `pushes` that belong to the tick.
  void replay(State& player, const Input& input, Tick tick, std::span<const Push> pushes) const {
    step(player, input, tick);
    for (const Push& push : pushes) {
      if (push.tick == tick) apply(push, *model_, player);
    }
  }

  [[nodiscard]] World world(Tick tick) const {
    size_t index = shared_.size() - 1;
    while (index > 0 && shared_[index].from > tick) --index;
    return {bounds_, model_->rate().seconds(), &shared_[index].state};
  }

  void set_shared(Tick from, const State& state) {
    if (shared_.back().from >= from) shared_.pop_back();
    // No replay, on either side, goes back further than this.
    const Tick oldest = from - model_->rate().ticks(model_->config().session.freeze_after + 2s);
    while (shared_.size() > 1 && (shared_[1].from <= oldest || shared_.size() >= kMaxChanges))
      shared_.erase(shared_.begin());
    shared_.push_back({from, state});
  }

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

 private:
  static constexpr size_t kMaxChanges = 1024;
  struct SharedChange {
    Tick from;
    State state;
  };

  std::shared_ptr<const Model> model_;
  Bounds bounds_;
  std::vector<SharedChange> shared_;
};

}  // namespace reckon
