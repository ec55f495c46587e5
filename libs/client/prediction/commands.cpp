#include "client/prediction/commands.h"

namespace reckon {

int64_t Commands::ticks_until_ready(CommandId id, Tick tick) const {
  const CommandType* type = model_.command(id);
  return type == nullptr ? 0 : std::max<int64_t>(ledger_.ready[static_cast<size_t>(type->group)] - tick, 0);
}

std::optional<Commands::Issued> Commands::issue(Command command, Tick tick) {
  const CommandType* type = model_.command(command.id);
  if (type == nullptr || ticks_until_ready(command.id, tick) > 0 || ledger_.unanswered.size() == kMaxUnanswered) {
    return std::nullopt;
  }
  const auto group = static_cast<size_t>(type->group);
  ledger_.ready[group] = tick + std::max(table_[group], 1U);
  return ledger_.unanswered.emplace_back(Issued{++ledger_.last_serial, command, tick, group});
}

std::optional<Commands::Issued> Commands::resolve(const CommandResult& result) {
  const auto found = std::ranges::find(ledger_.unanswered, result.serial, &Issued::serial);
  if (found == ledger_.unanswered.end()) return std::nullopt;
  const Issued issued = *found;
  ledger_.unanswered.erase(found);
  if (result.ran && result.ticks_late > 0) {
    // The zone's cooldown started late, and those already on their way will each wait as long. Falling into step with
    // it costs that delay once; not doing so would mispredict every command from here on.
    const int64_t following = std::ranges::count(ledger_.unanswered, issued.group, &Issued::group);
    const int64_t late = std::min<int64_t>(result.ticks_late, table_[issued.group]);
    ledger_.ready[issued.group] =
        std::max(ledger_.ready[issued.group], issued.tick + late + (following + 1) * table_[issued.group]);
  }
  return issued;
}

}  // namespace reckon
