#include "os/clock_offset.h"

namespace reckon {
namespace {

/// Two clocks drift apart by less than one part in this many.
constexpr int kDriftDivisor = 5000;
/// Later times could overflow a sum.
constexpr Time kLatestTime{std::chrono::seconds(int64_t{1} << 32)};

}  // namespace

void ClockOffset::add(const Exchange& exchange) {
  if (exchange.received <= Time{} || exchange.answered < exchange.received || exchange.answered > kLatestTime) return;
  const Bounds latest{exchange.answered - exchange.heard, exchange.received - exchange.asked};
  if (latest.least > latest.most) return;
  const Duration drift = (exchange.heard - measured_) / kDriftDivisor;
  const Bounds earlier = bounds_.value_or(latest);
  const Bounds both{std::max(earlier.least - drift, latest.least), std::min(earlier.most + drift, latest.most)};
  // If they disagree, their clock has been set, or is another's.
  bounds_ = both.least <= both.most ? both : latest;
  measured_ = exchange.heard;
}

}  // namespace reckon
