#pragma once

#include "protocol/packets/messages.h"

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

  struct Ledger {
    std::array<Tick, kMaxCooldownGroups> ready{};
    uint16_t last_serial = 0;
    std::vector<Issued> unanswered;
  };

  Commands(const Model& model, Ledger ledger) : model_(model), ledger_(std::move(ledger)) {}
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  void set_table(const CooldownTable& table) { table_ = table; }
  /// Zero when it is ready.
  [[nodiscard]] int64_t ticks_until_ready(CommandId id, Tick tick) const;
  /// Nothing if the game has no such command, or it is cooling down.
  std::optional<Issued> issue(Command command, Tick tick);
  /// The command that this answers.
  std::optional<Issued> resolve(const CommandResult& result);

  [[nodiscard]] std::span<const Issued> unanswered() const { return ledger_.unanswered; }

 private:
  static constexpr size_t kMaxUnanswered = 128;

  const Model& model_;
  CooldownTable table_{};
  Ledger ledger_;
};

}  // namespace reckon
