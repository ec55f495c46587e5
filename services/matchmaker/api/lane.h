#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "placement/refusal.h"
#include "wire/time.h"

namespace reckon {

/// Bounds the threads, the store's connections and the time that one kind of call can take from the work that keeps
/// play alive. A few calls run, more wait in order, and the rest are shed as `too_fast`. Any thread may use it.
class Lane {
 public:
  struct Limits {
    size_t running = 0;
    size_t waiting = 0;
    Duration wait{};
  };
  struct Figures {
    size_t waiting = 0;
    uint64_t shed = 0;
  };

  /// No call starts while `must_yield` is true.
  Lane(Limits limits, std::function<bool()> must_yield) : limits_(limits), must_yield_(std::move(must_yield)) {}

  /// `work` returns an Answer, or an optional Refusal.
  auto run(const auto& work) -> decltype(work()) {
    if (!enter()) return Refusal{Refusal::Code::kTooFast, "the matchmaker is busy; try again in a second"};
    const auto leave = [](Lane* lane) { lane->leave(); };
    const std::unique_ptr<Lane, decltype(leave)> place(this, leave);
    return work();
  }

  [[nodiscard]] Figures figures() const;

 private:
  bool enter();
  void leave();
  void wake_first();

  const Limits limits_;
  const std::function<bool()> must_yield_;
  mutable std::mutex mutex_;
  size_t running_ = 0;
  /// One each, so that a free place wakes one thread and not hundreds.
  std::deque<std::condition_variable*> waiting_;
  uint64_t shed_ = 0;
};

}  // namespace reckon
