#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "protocol/model/model.h"
#include "protocol/packets/messages.h"
#include "reckon/game.h"
#include "reckon/ids.h"

namespace reckon {

/// The client's picture of its cooldowns, and the commands that the zone has not answered. Cooldowns run on the
/// client's own ticks, so the next command leaves without waiting for the last answer, and arrives as it is due.
class Commands {
 public:
  struct Issued {
    uint16_t serial = 0;
    Command command;
    Tick tick;
    size_t group = 0;
  };

  /// What has been issued so far. It refers to no model, so it outlasts a change of one.
  struct History {
    std::array<Tick, kMaxCooldownGroups> ready{};
    uint16_t last_serial = 0;
    std::vector<Issued> unanswered;
  };

  Commands(const Model& model, History history) : model_(model), history_(std::move(history)) {}
  [[nodiscard]] const History& history() const { return history_; }

  void set_table(const CooldownTable& table) { table_ = table; }
  /// Zero when it is ready.
  [[nodiscard]] int64_t ticks_until_ready(CommandId id, Tick tick) const;
  /// Nothing if the game has no such command, or it is cooling down.
  std::optional<Issued> issue(Command command, Tick tick);
  /// The command that this answers.
  std::optional<Issued> resolve(const CommandResult& result);

  [[nodiscard]] std::span<const Issued> unanswered() const { return history_.unanswered; }

 private:
  static constexpr size_t kMaxUnanswered = 128;

  const Model& model_;
  CooldownTable table_{};
  History history_;
};

}  // namespace reckon
