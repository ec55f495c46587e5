#pragma once

#include <functional>

#include "os/clock_offset.h"
#include "os/guarded.h"

namespace reckon {

/// The time that a replica tells its zone servers to keep. It is the store's, since that is the one clock that all
/// replicas share.
class FleetTime {
 public:
  /// Past this, either the store's clock or this machine's is wrong, and nothing says which.
  static constexpr Duration kMaxDisagreement = 2s;

  /// `read_store` gives nothing if the store will not say.
  FleetTime(const Clock& steady, std::function<std::optional<Time>()> read_store)
      : steady_(steady), read_store_(std::move(read_store)) {}

  /// Asks the store, and so may block. The rest never do, and any thread may call them.
  void measure();
  /// Nothing unless this machine's `wall` clock bears it out.
  [[nodiscard]] std::optional<Time> now(Time wall) const;
  /// How far `wall` is ahead of the store's clock. Zero until that is known.
  [[nodiscard]] Duration skew_of(Time wall) const { return wall - store_time().value_or(wall); }

 private:
  [[nodiscard]] std::optional<Time> store_time() const;

  const Clock& steady_;
  const std::function<std::optional<Time>()> read_store_;
  Guarded<ClockOffset> offset_;
};

}  // namespace reckon
