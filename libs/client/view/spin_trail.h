#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "protocol/model/layout.h"
#include "protocol/model/tick_rate.h"

namespace reckon {

/// The recent news of another entity's rotation.
class SpinTrail {
 public:
  /// Ticks only rise.
  void add(Tick tick, const Spin& spin) {
    if (samples_.size() == kSamples) samples_.erase(samples_.begin());
    samples_.emplace_back(tick, spin);
  }

  [[nodiscard]] Rotation at(Moment moment, float tick_seconds) const {
    if (samples_.empty()) return {};
    return at(moment.tick, tick_seconds).towards(at(moment.tick + 1, tick_seconds), moment.fraction);
  }

 private:
  static constexpr size_t kSamples = 8;

  [[nodiscard]] Rotation at(Tick tick, float tick_seconds) const {
    auto sample = samples_.end() - 1;
    while (sample != samples_.begin() && sample->first > tick) --sample;
    return sample->second.after(static_cast<float>(std::max<int64_t>(tick - sample->first, 0)) * tick_seconds);
  }

  std::vector<std::pair<Tick, Spin>> samples_;
};

}  // namespace reckon
