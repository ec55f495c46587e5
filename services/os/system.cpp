#include "os/system.h"

#include <sodium.h>
#include <sys/resource.h>

#include <fmt/format.h>
#include <csignal>
#include <fstream>
#include <thread>

#include "transport/sodium_cipher.h"

namespace reckon {
namespace {

class SystemClock final : public Clock {
 public:
  [[nodiscard]] Time now() const override { return Time{monotonic() + offset}; }
  static Duration monotonic() { return std::chrono::steady_clock::now().time_since_epoch(); }

  const Duration offset = wall_time().time_since_epoch() - monotonic();
};

const SystemClock& the_clock() {
  static const SystemClock clock;
  return clock;
}

class SystemEntropy final : public Entropy {
 public:
  // The cipher is what starts libsodium.
  SystemEntropy() { sodium_cipher(); }
  void fill(MutableBytes bytes) override { randombytes_buf(bytes.data(), bytes.size()); }
};

std::atomic<bool> stop_requested = false;

}  // namespace

const Clock& system_clock() { return the_clock(); }

Time wall_time() { return Time{std::chrono::system_clock::now().time_since_epoch()}; }

timespec to_monotonic(Time time) {
  const Duration monotonic = std::max<Duration>(time.time_since_epoch() - the_clock().offset, 1ns);
  return {monotonic / 1s, (monotonic % 1s).count()};
}

Entropy& system_entropy() {
  static SystemEntropy entropy;
  return entropy;
}

std::string random_hex(size_t digits) {
  std::string text(digits, '0');
  for (char& digit : text) digit = "0123456789abcdef"[system_entropy().draw<uint8_t>() % 16];
  return text;
}

size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

const std::atomic<bool>& watch_for_stop() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A scraper that hangs up must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  return stop_requested;
}

bool sleep_unless(const std::atomic<bool>& stop, Duration duration) {
  const Time start = system_clock().now();
  for (Duration slept{}; !stop && slept < duration; slept = system_clock().now() - start) {
    std::this_thread::sleep_for(std::min<Duration>(duration - slept, 50ms));
  }
  return stop;
}

const std::string& build_id() {
  static const std::string id = [] {
    crypto_generichash_state state;
    std::array<uint8_t, crypto_generichash_BYTES_MIN> hash{};
    crypto_generichash_init(&state, nullptr, 0, hash.size());
    std::ifstream file("/proc/self/exe", std::ios::binary);
    for (std::array<char, 1 << 16> piece; file.read(piece.data(), piece.size()).gcount() > 0;)
      crypto_generichash_update(&state, reinterpret_cast<const uint8_t*>(piece.data()), file.gcount());
    crypto_generichash_final(&state, hash.data(), hash.size());
    return fmt::format("{:02x}", fmt::join(std::span(hash).first(6), ""));
  }();
  return id;
}

}  // namespace reckon
