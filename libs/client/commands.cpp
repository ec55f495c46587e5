#include "client/commands.h"

namespace reckon {

int64_t Commands::ticks_until_ready(CommandId id, Tick tick) const {
  const CommandType* type = model_.command(id);
  return type == nullptr ? 0 : std::max<int64_t>(ready_[static_cast<size_t>(type->group)] - tick, 0);
}

std::optional<Commands::Issued> Commands::issue(Command command, Tick tick) {
  const CommandType* type = model_.command(command.id);
  if (type == nullptr || ticks_until_ready(command.id, tick) > 0 || unanswered_.size() == kMaxUnanswered) {
    return std::nullopt;
  }
  const auto group = static_cast<size_t>(type->group);
  ready_[group] = tick + std::max(table_[group], 1U);
  return unanswered_.emplace_back(Issued{++last_serial_, command, tick, group});
}

std::optional<Commands::Issued> Commands::resolve(const CommandResult& result) {
  const auto found = std::ranges::find(unanswered_, result.serial, &Issued::serial);
  if (found == unanswered_.end()) return std::nullopt;
  const Issued issued = *found;
  unanswered_.erase(found);
  if (result.ran && result.ticks_late > 0) {
    // The zone's cooldown started late, and those already on their way will each wait as long. Falling into step with
    // it costs that delay once; not doing so would mispredict every command from here on.
    const int64_t following = std::ranges::count(unanswered_, issued.group, &Issued::group);
    const int64_t late = std::min<int64_t>(result.ticks_late, table_[issued.group]);
    ready_[issued.group] = std::max(ready_[issued.group], issued.tick + late + (following + 1) * table_[issued.group]);
  }
  return issued;
}

}  // namespace reckon
