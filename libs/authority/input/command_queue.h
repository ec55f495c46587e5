#pragma once

#include "protocol/packets/messages.h"
#include "reckon/v1/checkpoint.pb.h"
#include "wire/token_bucket.h"

namespace reckon {

/// One player's cooldown groups. Each runs a command when it is ready, and keeps at most one waiting.
class CommandQueue {
 public:
  struct Waiting {
    CommandRequest request;
    Tick asked_for;
    /// The most that the zone's own measurements let this command look back.
    Duration plausible_rewind{};
  };

  explicit CommandQueue(const Model& model);

  /// False if it was dropped.
  bool offer(const Model& model, const Waiting& command, Tick now);
  /// Calls `run(command)` for each that is due. A group cools down only if that returns true. Returns
  /// whether any are still waiting.
  bool run_due(Tick tick, auto&& run) {
    for (size_t group = 0; waiting_count_ > 0 && group < groups_.size(); ++group) {
      std::optional<Waiting>& waiting = groups_[group].waiting;
      if (!waiting || tick < std::max(waiting->asked_for, groups_[group].ready)) continue;
      const Waiting command = *std::exchange(waiting, std::nullopt);
      --waiting_count_;
      if (run(command)) groups_[group].ready = tick + table_[group];
    }
    return waiting_count_ > 0;
  }

  /// Takes effect from the group's next command. Returns whether it changed.
  bool set_cooldown(const TickRate& rate, CooldownGroup group, Duration duration);
  [[nodiscard]] const CooldownTable& table() const { return table_; }
  [[nodiscard]] Tick ready(size_t group) const { return groups_[group].ready; }
  /// It has had far more commands dropped than any link could explain.
  [[nodiscard]] bool flooding() const { return flooding_; }
  /// A new client has taken over the player.
  void forget_client();

  // Waiting commands go only with a timeline.
  void save(Tick now, v1::SavedPlayer& saved) const;
  void load(const Model& model, Tick saved_at, const v1::SavedPlayer& saved);

 private:
  struct Group {
    Tick ready;
    std::optional<Waiting> waiting;
  };

  int waiting_count_ = 0;
  bool flooding_ = false;
  Tick last_drop_;
  TokenBucket patience_;
  CooldownTable table_{};
  std::array<Group, kMaxCooldownGroups> groups_;
};

}  // namespace reckon
