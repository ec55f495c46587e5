#pragma once

#include "authority/input/rewrite_limit.h"
#include "protocol/packets/inputs.h"
#include "protocol/stepping/presumption.h"
#include "protocol/stepping/stage.h"
#include "reckon/v1/checkpoint.pb.h"

namespace reckon {

/// How far ahead of the zone an input or a command may be numbered.
inline constexpr Duration kMaxLead = 500ms;

/// One player's path through the ticks. Each tick is stepped with exactly one input: the real one if it has come, and
/// a presumed one if not. When the real ones do come, the path is replayed from the last confirmed tick.
///
/// The player's present state lives in its entity, and is passed in.
class Timeline {
 public:
  struct Verdict {
    /// The farthest that a presumed position was from the real one, if any were replaced.
    std::optional<float> presumption_error_m;
    /// The presumed path stands, and the client will be corrected.
    bool refused = false;
  };

  Timeline(const Stage& stage, Tick now, const State& state);

  Verdict receive(const Stage& stage, State& state, const InputBatch& batch);
  void advance(const Stage& stage, State& state, Tick tick);
  /// Advances it through each tick up to this one.
  void catch_up(const Stage& stage, State& state, Tick tick) {
    while (now_ < tick) advance(stage, state, now_ + 1);
  }
  /// Applies it now, and again in every replay.
  void push(const Stage& stage, State& state, const Push& push);
  /// For a field that step() does not read, so that its history does not matter.
  void overwrite(State& state, const FieldAccess& field, uint32_t word);

  void retune(const Stage& stage) { limit_.retune(stage); }

  // One is loaded just after it is made, at the tick at which it was saved.
  void save(const Stage& stage, const State& state, v1::SavedTimeline& saved) const;
  void save_pushes(v1::SavedTimeline& saved) const;
  void load(const Stage& stage, const v1::SavedTimeline& saved);

  void prefetch() const {
    limit_.prefetch(now_);
    if (newest_received_ > now_) reckon::prefetch(&early_[now_.count + 1], 2 * sizeof(Queued));
  }

  [[nodiscard]] Tick confirmed() const { return confirmed_; }
  [[nodiscard]] const State& confirmed_state(const State& state) const {
    return confirmed_ == now_ ? state : confirmed_state_;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
  /// The last real input, as it is presumed to go on.
  [[nodiscard]] const Input& confirmed_input() const {
    return (confirmed_ == now_ ? presumption_ : confirmed_presumption_).input();
  }
  [[nodiscard]] std::span<const Push> pushes() const { return pushes_; }
  [[nodiscard]] bool frozen() const { return frozen_; }
  /// Counts whatever the client could not have predicted.
  [[nodiscard]] uint32_t surprises() const { return surprises_; }
  /// How far late inputs moved the player between the last snapshot and this tick.
  [[nodiscard]] Vec3 jump() const { return jump_; }
  /// Where the player will be after that many more ticks, going by the inputs that are waiting and then by presumption.
  [[nodiscard]] State foresee(const Stage& stage, State state, int64_t ticks) const;

 private:
  struct Queued {
    Tick tick;
    Input input;
  };

  [[nodiscard]] const Input* early_input(Tick tick) const;
  std::optional<float> rewrite(const Stage& stage, State& state, const InputBatch& batch, Tick last_real);
  /// Makes the path so far final, presumed or not.
  void settle();

  Tick now_;
  Tick confirmed_;
  Tick newest_received_;
  bool frozen_ = false;
  /// It was the zone that was away, so the next inputs may rewrite the path past the limit.
  bool is_pardoned_ = false;
  uint32_t surprises_ = 0;
  Vec3 jump_;
  RewriteLimit limit_;
  Ring<Queued> early_;
  std::vector<Push> pushes_;
  Presumption presumption_;
  // These two are kept only while the confirmed tick is behind the present.
  Presumption confirmed_presumption_;
  State confirmed_state_;
};

}  // namespace reckon
