#include "zone/event_loop.h"

#include <sys/timerfd.h>
#include <unistd.h>

#include "os/failure.h"
#include "os/system.h"

namespace reckon {
namespace {

void check(int status) {
  if (status < 0) throw Failure(std::string("cannot start the event loop: ") + uv_strerror(status));
}

void notify(const uv_loop_t* loop) { (*static_cast<std::function<void()>*>(loop->data))(); }
void on_poll(uv_poll_t* poll, int /*status*/, int /*events*/) { notify(poll->loop); }

}  // namespace

EventLoop::EventLoop(int socket, std::function<void()> on_wake)
    : on_wake_(std::move(on_wake)), timer_(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)) {
  check(timer_ < 0 ? uv_translate_sys_error(errno) : 0);
  check(uv_loop_init(&loop_));
  loop_.data = &on_wake_;
  check(uv_poll_init(&loop_, &timer_poll_, timer_));
  check(uv_poll_start(&timer_poll_, UV_READABLE, on_poll));
  check(uv_poll_init_socket(&loop_, &socket_poll_, socket));
  check(uv_async_init(&loop_, &async_, [](uv_async_t* async) { notify(async->loop); }));
}

EventLoop::~EventLoop() {
  const auto close_handle = [](uv_handle_t* handle, void*) {
    if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
  };
  uv_walk(&loop_, close_handle, nullptr);
  uv_run(&loop_, UV_RUN_DEFAULT);
  uv_loop_close(&loop_);
  close(timer_);
}

// Setting the timer also clears it, so it is never read.
void EventLoop::wake_at(Time deadline) {
  const itimerspec setting{.it_value = to_monotonic(deadline)};
  timerfd_settime(timer_, TFD_TIMER_ABSTIME, &setting, nullptr);
}

void EventLoop::wake_on_datagram(bool on) {
  if (std::exchange(watches_socket_, on) == on) return;
  on ? uv_poll_start(&socket_poll_, UV_READABLE, on_poll) : uv_poll_stop(&socket_poll_);
}

}  // namespace reckon
