#include "fleet/faults/settings_check.h"

#include "control/printable.h"
#include "control/step_check.h"

namespace reckon {
namespace {

constexpr Duration kRetryInterval = 5s;
constexpr size_t kMaxProblemBytes = 256;

}  // namespace

void SettingsCheck::write_report(v1::LinkRequest& report) {
  report.set_checks_settings(true);
  report.set_step_accepted(step_accepted_);
  report.mutable_server()->set_unfit(problem_);
  if (!description_.empty()) *report.mutable_server()->mutable_step() = step_;
  step_reported_ = model_ != nullptr;
}

bool SettingsCheck::on_answered(const v1::LinkResponse& answer, Time now) {
  const bool is_new = !answer.settings().empty() && answer.settings() != description_;
  if (is_new) description_ = answer.settings();
  step_accepted_ = step_accepted_ || (step_reported_ && answer.settings().empty());
  // A missing file may turn up.
  const bool is_due = is_new || (!is_fit() && now - checked_at_ >= kRetryInterval);
  if (is_due) check(now);
  return is_due;
}

void SettingsCheck::check(Time now) {
  checked_at_ = now;
  const Result<std::shared_ptr<const Model>> model = factory_.try_settings(description_);
  model_ = model ? *model : nullptr;
  const uint64_t settings = hash_of(bytes_of(description_));
  step_ = model ? step_hashes_of(*model_, settings, callbacks_.sandbox) : v1::StepHashes();
  step_.set_settings(settings);
  const std::string problem = model ? "" : printable(model.error().message, kMaxProblemBytes);
  if (std::exchange(problem_, problem) == problem) return;
  callbacks_.log({!is_fit(),
                  is_fit() ? "the game can be built again" : "cannot build the game from the matchmaker's settings",
                  {},
                  problem});
}

}  // namespace reckon
