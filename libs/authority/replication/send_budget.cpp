#include "authority/replication/send_budget.h"

#include "transport/packet.h"

namespace reckon {
namespace {

constexpr Duration kReviewInterval = 400ms;
constexpr Duration kQueueLimit = 100ms;
constexpr Duration kQueueGrowth = 20ms;
constexpr double kBackOff = 0.7;
constexpr double kRecovery = 1.12;
constexpr double kMinBytesPerS = 1500;

/// A fifth, and enough more than that for chance not to explain it.
bool is_heavy_loss(int64_t lost, int64_t resolved) { return lost > resolved / 5 + 3; }

}  // namespace

SendBudget::SendBudget(const Config& config, Time now)
    : max_bytes_per_s_(config.snapshots.max_bytes_per_s),
      bytes_per_s_(max_bytes_per_s_),
      tick_seconds_(config.world.rate.seconds()),
      credit_(kMaxDatagramBytes),
      reviewed_at_(now) {}

void SendBudget::refill(const Acks& acks, Time now, double seconds) {
  if (now - reviewed_at_ >= kReviewInterval && acks.resolved_through() > resolved_) review(acks, now);
  const double earned = bytes_per_s_ * seconds;
  credit_ = std::min(credit_ + earned, std::max<double>(earned, kMaxDatagramBytes));
}

void SendBudget::spend(size_t datagram_bytes) {
  credit_ -= static_cast<double>(datagram_bytes);
  spent_ += static_cast<double>(datagram_bytes);
}

void SendBudget::review(const Acks& acks, Time now) {
  const int64_t resolved = acks.resolved_through() - std::exchange(resolved_, acks.resolved_through());
  const int64_t lost = acks.lost_outbound() - std::exchange(lost_, acks.lost_outbound());
  const double sent_per_s = std::exchange(spent_, 0) / to_seconds(now - std::exchange(reviewed_at_, now));
  // The lower of the two, so that one delayed packet is not taken for a queue.
  const Duration rtt = std::min(acks.rtt().latest(), acks.rtt().smoothed() + 2 * kQueueLimit);
  least_rtt_ = std::min(least_rtt_, rtt);
  const Duration growth = rtt - std::exchange(previous_rtt_, rtt);
  const bool queued = rtt - least_rtt_ > kQueueLimit;

  // A delay that is high and level is a longer route, not a queue, so it does not hold the rate down.
  if (is_heavy_loss(lost, resolved) || (queued && (growth > kQueueGrowth || lost > resolved / 5))) {
    // A backlog can be sent at many times what a link takes, and then the share that arrived says more.
    const double arrived = 1 - static_cast<double>(lost) / static_cast<double>(resolved);
    const double share = sent_per_s * tick_seconds_ > kMaxDatagramBytes ? std::min(arrived, kBackOff) : kBackOff;
    bytes_per_s_ = std::max(std::min(bytes_per_s_, sent_per_s) * share, kMinBytesPerS);
  } else if (!queued || growth > -kQueueGrowth) {
    bytes_per_s_ = std::min(bytes_per_s_ * kRecovery, max_bytes_per_s_);
  }
  throttled_ = bytes_per_s_ < max_bytes_per_s_ && bytes_per_s_ < sent_per_s * kRecovery * kRecovery;
}

}  // namespace reckon
