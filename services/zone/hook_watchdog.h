#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "authority/rules/rule_monitor.h"
#include "os/backtrace.h"
#include "wire/time.h"

namespace reckon {

/// Lets a server that is about to die say why. When the loop crashes, or stays too long in one hook, it is held still
/// in a signal handler while this class's thread has the last word. The process then ends, as it would have.
class HookWatchdog {
 public:
  /// The call is null for a crash outside the game's code.
  using LastWords = std::function<void(const HookCall*, const HookFailure&)>;

  /// A hook that builds the game may load a level, and no other server waits on one that is alone.
  static constexpr Duration kLongLimit = 30s;

  /// With a `limit` of zero, no hook is taken to hang. `on_slow` is called for one that may be about to.
  HookWatchdog(const RunningHook& running, Duration limit, LastWords last_words, std::function<void()> on_slow);
  ~HookWatchdog();

  /// From the loop's thread, before it runs.
  void watch_this_thread();
  void set_alone(bool alone) { is_alone_ = alone; }

 private:
  static void on_signal(int number);
  void run();
  void interrupt_if_hung();
  void speak();

  const RunningHook& running_;
  Duration limit_;
  LastWords last_words_;
  std::function<void()> on_slow_;
  std::atomic<bool> is_alone_ = true;
  std::atomic<pthread_t> loop_{};
  /// The handler runs on it, since the loop's own may have overflowed.
  std::vector<char> signal_stack_;

  /// The call that was last seen, and for how long it has been.
  std::atomic<uint64_t> serial_ = 0;
  Duration stuck_for_{};

  sem_t wake_{};
  Backtrace backtrace_;
  std::atomic<int> signal_ = 0;
  std::atomic<bool> has_spoken_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace reckon
