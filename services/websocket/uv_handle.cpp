#include "websocket/uv_handle.h"

#include <unistd.h>

#include <utility>

namespace reckon {

PolledSocket::PolledSocket(uv_loop_t& loop, int descriptor, void* owner, uv_poll_cb on_ready)
    : descriptor_(descriptor), on_ready_(on_ready) {
  auto poll = std::make_unique<uv_poll_t>();
  poll->data = owner;
  // It fails only for want of kernel memory. The socket then stays silent, and times out.
  if (uv_poll_init_socket(&loop, poll.get(), descriptor) == 0) poll_.reset(poll.release());
}

PolledSocket::~PolledSocket() {
  poll_.reset();
  close(descriptor_);
}

void PolledSocket::watch(int events) {
  if (poll_ && std::exchange(events_, events) != events) uv_poll_start(poll_.get(), events, on_ready_);
}

void PolledSocket::set_option(int level, int name, int value) const {
  setsockopt(descriptor_, level, name, &value, sizeof value);
}

}  // namespace reckon
