#pragma once

#include <cstdint>
#include <optional>

#include "client/prediction/prediction.h"
#include "protocol/model/config.h"
#include "protocol/model/model.h"
#include "protocol/stepping/presumption.h"
#include "protocol/stepping/stage.h"
#include "reckon/ids.h"
#include "reckon/math.h"
#include "reckon/state.h"

namespace reckon {

/// Decides when a packet of inputs leaves. Every packet carries all that is unconfirmed, so this changes how stale the
/// zone's picture may get, and never where the player ends up.
class SendPolicy {
 public:
  struct Link {
    bool losing_packets = false;
    bool ack_overdue = false;
    /// Frames come often enough that the next tick can be counted on to run in time.
    bool frames_are_prompt = false;
    /// In place of the zone's.
    std::optional<SendConfig::Policy> policy;
  };

  SendPolicy(const Stage& stage, const Prediction& prediction);

  /// After each step of the prediction.
  void observe(const Input& input, Link link);
  [[nodiscard]] bool wants_packet() const { return reason_ != Reason::kNone; }
  /// A packet left with every input so far, for whatever reason.
  void sent();
  /// The prediction was replayed, so the zone's presumption must be too.
  void resync();
  /// Something else should leave at once, and is worth repeating.
  void hurry() { reason_ = Reason::kNews; }

  /// The input that the zone will presume for the next tick.
  [[nodiscard]] Input presumed_input() const { return Presumption(zones_presumption_).next(model_); }

 private:
  enum class Reason : uint8_t { kNone, kRoutine, kNews };

  [[nodiscard]] bool is_urgent(const Input& input) const;
  Reason fixed();
  Reason paper(const Input& input);
  Reason bounded(const Input& input, Link link);
  void step_shadow(Tick tick);
  [[nodiscard]] Vec3 heading() const { return normalised(prediction_.position() - prediction_.previous_position()); }
  [[nodiscard]] bool repeat_is_due() const { return repeat_at_ && prediction_.tick() >= *repeat_at_; }

  const Stage& stage_;
  const Model& model_;
  const Prediction& prediction_;
  SendConfig::Policy policy_{};
  Reason reason_ = Reason::kNews;
  bool repeats_ = false;
  Tick sent_tick_;
  std::optional<Tick> repeat_at_;
  Input previous_input_;

  double fixed_credit_ = 0;

  Vec3 sent_position_;
  Aim sent_aim_;
  Vec3 sent_heading_;
  bool was_moving_ = false;

  /// What the zone would presume if it had every input, what it had at the last packet, and what it presumes now.
  Presumption following_;
  Presumption sent_presumption_;
  Presumption zones_presumption_;
  /// Where the zone has the player, if no packet was lost.
  State shadow_;
  Aim shadow_aim_;
  /// It has been out of tolerance since the last packet.
  bool strayed_ = false;
};

}  // namespace reckon
