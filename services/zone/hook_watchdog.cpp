#include "zone/hook_watchdog.h"

#include <csignal>
#include <cstring>
#include <mutex>

#include "text/units.h"

namespace reckon {
namespace {

constexpr int kHangSignal = SIGUSR2;
constexpr Duration kLookInterval = 50ms;
/// In good time before a standby would take its zones.
constexpr Duration kSlowAfter = 3 * kLookInterval;
constexpr Duration kTimeToSpeak = 4s;
constexpr size_t kSignalStackBytes = 256 << 10;
/// Backtrace::capture(), the handler, and the kernel's way back from it.
constexpr int kHandlerFrames = 3;

thread_local HookWatchdog* this_threads_watchdog = nullptr;
/// A sanitizer's, or the default, which leaves a core.
std::array<struct sigaction, NSIG> earlier_actions;

}  // namespace

HookWatchdog::HookWatchdog(const RunningHook& running, Duration limit, LastWords last_words,
                           std::function<void()> on_slow)
    : running_(running),
      limit_(limit),
      last_words_(std::move(last_words)),
      on_slow_(std::move(on_slow)),
      signal_stack_(kSignalStackBytes) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    Backtrace::prepare();
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, kHangSignal})
      sigaction(number, &action, &earlier_actions[number]);
  });
  sem_init(&wake_, 0, 0);
  thread_ = std::thread([this] { run(); });
}

HookWatchdog::~HookWatchdog() {
  stopping_ = true;
  sem_post(&wake_);
  thread_.join();
  sem_destroy(&wake_);
}

void HookWatchdog::watch_this_thread() {
  const stack_t stack{.ss_sp = signal_stack_.data(), .ss_size = signal_stack_.size()};
  sigaltstack(&stack, nullptr);
  this_threads_watchdog = this;
  loop_ = pthread_self();
}

void HookWatchdog::on_signal(int number) {
  HookWatchdog* self = this_threads_watchdog;
  // The hook has returned after all.
  if (number == kHangSignal && (self == nullptr || self->running_.serial() != self->serial_)) return;
  if (self != nullptr) {
    self->backtrace_.capture();
    self->signal_ = number;
    sem_post(&self->wake_);
    // The other thread may need a lock that this one holds, so it is not waited for without end.
    const timespec nap{0, Duration(10ms).count()};
    for (Duration waited{}; !self->has_spoken_ && waited < kTimeToSpeak; waited += 10ms) nanosleep(&nap, nullptr);
  }
  const int fatal = number == kHangSignal ? SIGABRT : number;
  sigaction(fatal, &earlier_actions[fatal], nullptr);
  raise(fatal);
}

void HookWatchdog::run() {
  while (!stopping_ && signal_ == 0) {
    timespec until{};
    clock_gettime(CLOCK_MONOTONIC, &until);
    const Duration next = std::chrono::seconds(until.tv_sec) + Duration(until.tv_nsec) + kLookInterval;
    until = {next / 1s, (next % 1s).count()};
    if (sem_clockwait(&wake_, CLOCK_MONOTONIC, &until) != 0 && errno == ETIMEDOUT) interrupt_if_hung();
  }
  if (signal_ != 0) speak();
}

// Looks are counted, not time, so that a process that was stopped as a whole accuses no hook.
void HookWatchdog::interrupt_if_hung() {
  const uint64_t serial = running_.serial();
  const bool is_same_call = serial_.exchange(serial) == serial && running_.call() != nullptr;
  stuck_for_ = is_same_call ? stuck_for_ + kLookInterval : Duration::zero();
  if (limit_ > 0s && !is_alone_ && stuck_for_ == kSlowAfter) on_slow_();
  const Duration limit = is_alone_ || running_.hook() == Hook::kCreate ? std::max(limit_, kLongLimit) : limit_;
  if (limit_ > 0s && stuck_for_ >= limit) pthread_kill(loop_, kHangSignal);
}

void HookWatchdog::speak() {
  const bool is_hang = signal_ == kHangSignal;
  last_words_(running_.call(),
              {is_hang ? HookFailure::Kind::kHang : HookFailure::Kind::kCrash,
               is_hang ? "it did not return within " + duration_text(stuck_for_) : std::string(strsignal(signal_)),
               backtrace_.to_text(kHandlerFrames)});
  has_spoken_ = true;
}

}  // namespace reckon
