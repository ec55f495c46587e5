#include "net/accept.h"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <vector>

#include "os/guarded.h"

namespace reckon {
namespace {

constexpr size_t kSpareCount = 8;

std::atomic<uint64_t> shortages = 0;

Guarded<std::vector<int>>& held_spares() {
  static Guarded<std::vector<int>> held;
  return held;
}

void top_up(std::vector<int>& held) {
  while (held.size() < kSpareCount) {
    const int spare = eventfd(0, EFD_CLOEXEC);
    if (spare < 0) return;
    held.push_back(spare);
  }
}

}  // namespace

void keep_spare_descriptors() { held_spares().with(top_up); }

int accept_connection(int listener, Spares spares) {
  const auto accept_one = [&] { return accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK); };
  return held_spares().with([&](std::vector<int>& held) {
    top_up(held);
    const int connection = accept_one();
    if (connection >= 0 || (errno != EMFILE && errno != ENFILE)) return connection;
    ++shortages;
    if (spares == Spares::kLeave || held.empty()) return connection;
    close(held.back());
    held.pop_back();
    return accept_one();
  });
}

uint64_t descriptor_shortages() { return shortages; }

}  // namespace reckon
