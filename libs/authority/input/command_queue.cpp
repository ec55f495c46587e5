#include "authority/input/command_queue.h"

#include "authority/input/timeline.h"

namespace reckon {
namespace {

/// After an outage, all that an honest client issued meanwhile arrives at once.
constexpr double kDropsForgivenAtOnce = 200;
constexpr float kDropsForgivenPerSecond = 20;

}  // namespace

CommandQueue::CommandQueue(const Model& model) : patience_(kDropsForgivenAtOnce) {
  for (const Cooldown& cooldown : model.cooldowns()) set_cooldown(model.rate(), cooldown.group, cooldown.duration);
}

bool CommandQueue::offer(const Model& model, const Waiting& command, Tick now) {
  const CommandType* type = model.command(command.request.id);
  if (type != nullptr && command.asked_for <= now + model.rate().ticks(kMaxLead)) {
    Group& group = groups_[static_cast<size_t>(type->group)];
    if (!group.waiting) {
      group.waiting = command;
      ++waiting_count_;
      return true;
    }
  }
  patience_.refill(kDropsForgivenPerSecond * static_cast<double>(now - std::exchange(last_drop_, now)) /
                   model.rate().hz());
  flooding_ = flooding_ || !patience_.take();
  return false;
}

bool CommandQueue::set_cooldown(const TickRate& rate, CooldownGroup group, Duration duration) {
  if (static_cast<size_t>(group) >= table_.size()) return false;
  const auto ticks = static_cast<uint32_t>(std::max<int64_t>(rate.ticks(std::min<Duration>(duration, 24h)), 1));
  return std::exchange(table_[static_cast<size_t>(group)], ticks) != ticks;
}

void CommandQueue::forget_client() {
  for (Group& group : groups_) group.waiting.reset();
  waiting_count_ = 0;
  flooding_ = false;
}

}  // namespace reckon
