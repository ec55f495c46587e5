#include "matchmaker/api/lane.h"

namespace reckon {
namespace {

/// Nothing tells a lane that it need yield no longer, so the first in line looks.
constexpr Duration kYieldCheckInterval = 5ms;

}  // namespace

bool Lane::enter() {
  using Steady = std::chrono::steady_clock;
  const auto gives_up = Steady::now() + limits_.wait;
  std::condition_variable turn;
  std::unique_lock lock(mutex_);
  waiting_.push_back(&turn);
  const auto is_first = [&] { return waiting_.front() == &turn; };
  const bool may_wait = waiting_.size() <= limits_.waiting;
  bool enters = false;
  while (true) {
    enters = is_first() && running_ < limits_.running && !must_yield_();
    if (enters || !may_wait || Steady::now() >= gives_up) break;
    turn.wait_until(lock, is_first() ? Steady::now() + kYieldCheckInterval : gives_up);
  }
  const bool was_first = is_first();
  std::erase(waiting_, &turn);
  if (enters) {
    ++running_;
  } else {
    ++shed_;
  }
  if (was_first) wake_first();
  return enters;
}

void Lane::leave() {
  const std::lock_guard lock(mutex_);
  --running_;
  wake_first();
}

void Lane::wake_first() {
  if (!waiting_.empty()) waiting_.front()->notify_one();
}

Lane::Figures Lane::figures() const {
  const std::lock_guard lock(mutex_);
  return {waiting_.size(), shed_};
}

}  // namespace reckon
