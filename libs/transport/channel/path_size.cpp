#include "transport/channel/path_size.h"

#include <algorithm>

namespace reckon {
namespace {

/// When every datagram is too large, no ack comes to say so. The peer either goes on sending without one, or is silent
/// for longer than an idle one that has lost a packet or two.
constexpr Duration kUnmentionedFor = 500ms;
constexpr Duration kSilentFor = 3500ms;
/// More in a row than chance explains on a link that can be played on.
constexpr uint8_t kLossesToBelieve = 4;
constexpr uint8_t kMostDoublings = 7;

}  // namespace

void PathSize::judge(const Acks& acks, Time now) {
  const Fate fate = acks.fate(watched_);
  const Time ack_due = watched_at_ + acks.rtt().pessimistic();
  const bool overdue = acks.newest_received_at() > ack_due + kUnmentionedFor || now > ack_due + kSilentFor;
  if (fate == Fate::kInFlight && !overdue) return;
  watched_ = 0;
  if (fate != Fate::kDelivered) {
    note_loss(fate == Fate::kInFlight, now);
    return;
  }
  if (watched_bytes_ >= lost_bytes_) losses_ = 0;
  if (watched_bytes_ > limit_) failed_trials_ = 0;
  limit_ = std::max(limit_, watched_bytes_);
}

void PathSize::note_loss(bool overdue, Time now) {
  if (watched_bytes_ > limit_) {
    if (failed_trials_ < kLossesToBelieve + kMostDoublings) ++failed_trials_;
    if (failed_trials_ >= kLossesToBelieve) next_trial_ = now + 1s * (1 << (failed_trials_ - kLossesToBelieve));
    return;
  }
  lost_bytes_ = losses_ == 0 ? watched_bytes_ : std::min(lost_bytes_, watched_bytes_);
  if (++losses_ < kLossesToBelieve && !overdue) return;
  limit_ = lost_bytes_ > kRequestBytes ? kRequestBytes : kSmallestBytes;
  losses_ = failed_trials_ = 0;
  next_trial_ = now;
}

}  // namespace reckon
