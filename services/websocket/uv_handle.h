#pragma once

#include <uv.h>

#include <memory>

namespace reckon {

/// libuv holds on to a handle until the loop's next turn after it is closed, so that is when it is freed.
template <class Handle>
struct UvCloser {
  void operator()(Handle* handle) const {
    uv_close(reinterpret_cast<uv_handle_t*>(handle),
             [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
  }
};

template <class Handle>
using UvHandle = std::unique_ptr<Handle, UvCloser<Handle>>;

/// Owns a socket, and its place on a loop.
class PolledSocket {
 public:
  /// `on_ready` finds `owner` in the handle's `data`.
  PolledSocket(uv_loop_t& loop, int descriptor, void* owner, uv_poll_cb on_ready);
  ~PolledSocket();
  PolledSocket(const PolledSocket&) = delete;
  PolledSocket& operator=(const PolledSocket&) = delete;

  /// UV_READABLE, UV_WRITABLE, both or zero.
  void watch(int events);
  void set_option(int level, int name, int value) const;
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  int events_ = 0;
  uv_poll_cb on_ready_;
  UvHandle<uv_poll_t> poll_;
};

}  // namespace reckon
