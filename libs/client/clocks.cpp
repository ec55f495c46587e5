#include "client/clocks.h"

#include <algorithm>
#include <chrono>

namespace reckon {
namespace {

constexpr Duration kSampleLifetime = 2500ms;
/// A longer trip is an outage, and says nothing about the link after it, unless nothing shorter comes.
constexpr Duration kOutageRtt = 800ms;
constexpr Duration kOutagePatience = 12s;
constexpr Duration kMaxJitterMargin = 200ms;
constexpr Duration kMinViewDelay = 25ms;

}  // namespace

void SlewedClock::steer(Duration target_offset, Time local) {
  const Duration error = target_offset - offset_;
  // Going back would stall whatever this clock drives, so that is left for when the local clock itself has jumped.
  if (!steered_at_ || error > 200ms || error < -1s) {
    offset_ = target_offset;
  } else if (local > *steered_at_) {
    const Duration step = (local - *steered_at_) / (std::chrono::abs(error) > 100ms ? 4 : 12);
    offset_ += std::clamp(error, -step, step);
  }
  steered_at_ = local;
}

void InputClock::add_sample(Time zone_time, Time arrived, Duration rtt) {
  if (ready() && rtt > kOutageRtt) {
    const Sample& newest = samples_[(count_ - 1) % samples_.size()];
    if (newest.rtt <= kOutageRtt && arrived - newest.taken < kOutagePatience) return;
  }
  const Sample sample{zone_time - arrived + rtt, rtt, arrived};
  samples_[count_++ % samples_.size()] = sample;

  Sample quickest = sample;
  Duration slowest = sample.offset;
  for (size_t i = 0; i < std::min(count_, samples_.size()); ++i) {
    if (arrived - samples_[i].taken > kSampleLifetime) continue;
    if (samples_[i].offset < quickest.offset) quickest = samples_[i];
    slowest = std::max(slowest, samples_[i].offset);
  }
  arrival_offset_ = std::min(slowest, quickest.offset + kMaxJitterMargin);
  zone_offset_ = quickest.offset - quickest.rtt / 2;
}

void InputClock::update(Time local, const TickRate& rate, bool look_ahead) {
  clock_.steer(arrival_offset_ + frame_margin(rate) + (look_ahead ? rate.period() : Duration::zero()), local);
}

void ViewClock::add_sample(Time tick_time, Time arrived) {
  const Duration offset = tick_time - arrived;
  if (!second_started_ || std::chrono::abs(arrived - *second_started_) >= 1s) {
    quickest_ = {offset, second_started_ ? quickest_[0] : offset};
    second_started_ = arrived;
  }
  quickest_[0] = std::max(quickest_[0], offset);
  const Duration lateness = std::min(std::ranges::max(quickest_) - offset, kMaxJitterMargin);
  mean_lateness_ += (lateness - mean_lateness_) / 16;
}

void ViewClock::update(Time local, const TickRate& rate, bool lossy) {
  // One tick to interpolate across, and half to spare. Under loss it waits for what comes after a lost segment.
  const Duration base = std::max(rate.period() * (lossy ? 13 : 6) / 4, kMinViewDelay);
  clock_.steer(std::ranges::max(quickest_) - base - std::min(2 * mean_lateness_, kMaxJitterMargin), local);
}

}  // namespace reckon
