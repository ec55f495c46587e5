#include "lab/network/link.h"

namespace reckon {
namespace {

constexpr size_t kMaxInFlight = 4096;
/// A rate-limited link drops what would wait longer than this.
constexpr Duration kBufferTime = 500ms;
/// A reordered datagram is held back for up to this long: enough to be overtaken at any tick rate in use.
constexpr double kReorderSeconds = 0.12;

}  // namespace

void Pipe::put(const Address& peer, Bytes datagram, Time now) {
  if (loses(now)) return;
  Time leaves = now;
  if (config_.bytes_per_s > 0) {
    if (busy_until_ - now > kBufferTime) return;
    leaves = busy_until_ =
        std::max(busy_until_, now) + from_seconds(static_cast<double>(datagram.size()) / config_.bytes_per_s);
  }
  Time due = last_due_ = std::max(last_due_, leaves + delay(now));
  if (config_.reorder > 0 && random_.chance(config_.reorder)) due += from_seconds(kReorderSeconds * random_.unit());
  enqueue(peer, datagram, due);
  if (config_.duplicate > 0 && random_.chance(config_.duplicate)) enqueue(peer, datagram, due + 1ms);
}

bool Pipe::loses(Time now) {
  if (started_ && now - *started_ >= config_.blackout_at && now - *started_ < config_.blackout_at + config_.blackout) {
    return true;
  }
  if (config_.loss == 0 || config_.loss == 1) return config_.loss == 1;
  if (config_.burst == Duration::zero()) return random_.chance(config_.loss);
  // Good and bad spells take turns, with exponential lengths whose means give the share that is lost.
  if (!spell_ends_) {
    spell_ends_ = now;
    in_burst_ = !random_.chance(config_.loss);
  }
  while (*spell_ends_ <= now) {
    in_burst_ = !in_burst_;
    const double mean_s = to_seconds(config_.burst) * (in_burst_ ? 1 : (1 - config_.loss) / config_.loss);
    *spell_ends_ += from_seconds(std::clamp(-mean_s * std::log(1 - random_.unit()), 1e-5, 1e7));
  }
  return in_burst_;
}

Duration Pipe::delay(Time now) {
  if (config_.recording) return config_.recording->rtt_at(started_ ? now - *started_ : Duration::zero()) / 2;
  if (config_.jitter == Duration::zero()) return config_.rtt / 2;
  const Duration jitter = from_seconds(to_seconds(config_.jitter) * (2 * random_.unit() - 1));
  return std::max(config_.rtt / 2 + jitter, Duration::zero());
}

void Pipe::enqueue(const Address& peer, Bytes datagram, Time due) {
  if (queue_.size() == kMaxInFlight) return;
  auto place = queue_.end();
  while (place != queue_.begin() && std::prev(place)->due > due) --place;
  spare_.assign(datagram.begin(), datagram.end());
  queue_.insert(place, {due, peer, std::exchange(spare_, {})});
}

}  // namespace reckon
