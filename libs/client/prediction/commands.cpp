#include "client/prediction/commands.h"

#include <algorithm>

#include "reckon/schema.h"

namespace reckon {

int64_t Commands::ticks_until_ready(CommandId id, Tick tick) const {
  const CommandType* type = model_.command(id);
  return type == nullptr ? 0 : std::max<int64_t>(history_.ready[static_cast<size_t>(type->group)] - tick, 0);
}

std::optional<Commands::Issued> Commands::issue(Command command, Tick tick) {
  const CommandType* type = model_.command(command.id);
  if (type == nullptr || ticks_until_ready(command.id, tick) > 0 || history_.unanswered.size() == kMaxUnanswered) {
    return std::nullopt;
  }
  const auto group = static_cast<size_t>(type->group);
  history_.ready[group] = tick + std::max(table_[group], 1U);
  return history_.unanswered.emplace_back(Issued{++history_.last_serial, command, tick, group});
}

std::optional<Commands::Issued> Commands::resolve(const CommandResult& result) {
  const auto found = std::ranges::find(history_.unanswered, result.serial, &Issued::serial);
  if (found == history_.unanswered.end()) return std::nullopt;
  const Issued issued = *found;
  history_.unanswered.erase(found);
  if (result.ran && result.ticks_late > 0) {
    // The zone's cooldown started late, and those already on their way will each wait as long. Falling into step with
    // it costs that delay once; not doing so would mispredict every command from here on.
    const int64_t following = std::ranges::count(history_.unanswered, issued.group, &Issued::group);
    const int64_t late = std::min<int64_t>(result.ticks_late, table_[issued.group]);
    history_.ready[issued.group] =
        std::max(history_.ready[issued.group], issued.tick + late + (following + 1) * table_[issued.group]);
  }
  return issued;
}

}  // namespace reckon
