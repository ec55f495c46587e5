#pragma once

#include <uv.h>

#include <functional>

#include "wire/time.h"

namespace reckon {

/// A libuv loop with the three things that can wake a zone server: a datagram, a deadline, and another thread.
class EventLoop {
 public:
  /// `on_wake` is called for all three. Or a Failure.
  EventLoop(int socket, std::function<void()> on_wake);
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  /// For other handles, which must be closed before this is destroyed.
  uv_loop_t& uv() { return loop_; }
  /// Until stop().
  void run() { uv_run(&loop_, UV_RUN_DEFAULT); }
  void stop() { uv_stop(&loop_); }
  /// Replaces the previous deadline.
  void wake_at(Time deadline);
  void wake_on_datagram(bool on);
  /// The only call that other threads may make.
  void wake() { uv_async_send(&async_); }

 private:
  std::function<void()> on_wake_;
  /// libuv's own timers count whole milliseconds from now, and would let the tick drift.
  int timer_;
  bool watches_socket_ = false;
  uv_loop_t loop_{};
  uv_poll_t timer_poll_{};
  uv_poll_t socket_poll_{};
  uv_async_t async_{};
};

}  // namespace reckon
