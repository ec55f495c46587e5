#include "authority/rules/rule_guard.h"

namespace reckon {

void RuleGuard::contain(const HookCall& call) {
  if (monitor_ == nullptr) throw;
  monitor_->on_failure(call, {HookFailure::Kind::kThrow, describe_current_exception()});
  if (call.entity != nullptr) {
    zone_.end_session(*zone_.entities.find(call.entity->entity.id), {EndCode::kRuleFault, kRuleFaultReason});
  } else if (call.newcomer == nullptr) {
    zone_has_faulted_ = true;
  }
}

}  // namespace reckon
