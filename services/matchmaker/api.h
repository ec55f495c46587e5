#pragma once

#include "authority/stats.h"
#include "common/credentials.h"
#include "common/guarded.h"
#include "common/metrics.h"
#include "placement/seating.h"

namespace reckon {

/// Who is calling, as far as the transport can tell.
struct Call {
  /// The header's value, or empty.
  std::string authorization;
  std::string peer;
};

/// The matchmaker's calls, with their access checks. gRPC and HTTP are both thin layers over it.
class Api {
 public:
  Api(Replica& replica, KeyRing keys, bool anonymous_joins);

  Answer<v1::JoinResponse> join(const Call& call, const v1::JoinRequest& request);
  /// Refuses a caller that does not hold a key with this use.
  [[nodiscard]] Answer<Caller> require(const Call& call, KeyUse use) const;

  [[nodiscard]] Replica& replica() const { return replica_; }
  void collect(Scrape& scrape) const;

 private:
  enum class JoinOutcome : uint8_t { kSeated, kFull, kRefused, kUnavailable };
  static constexpr std::array kJoinOutcomeNames = {"seated", "full", "refused", "unavailable"};

  Answer<v1::JoinResponse> seat(const Call& call, const v1::JoinRequest& request);

  Replica& replica_;
  KeyRing keys_;
  bool anonymous_joins_;
  Guarded<Tally<JoinOutcome, kJoinOutcomeNames.size()>> joins_;
};

/// Turns an unreachable store into a refusal.
auto unless_store_is_down(const auto& work) -> decltype(work()) {
  try {
    return work();
  } catch (const StoreUnavailable& error) {
    return Refusal{Refusal::Code::kUnavailable, error.what()};
  }
}

}  // namespace reckon
