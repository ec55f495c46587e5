#include "matchmaker/api.h"

#include <thread>

#include "common/system.h"

namespace reckon {

Api::Api(Replica& replica, KeyRing keys, bool anonymous_joins)
    : replica_(replica), keys_(std::move(keys)), anonymous_joins_(anonymous_joins) {}

Answer<Caller> Api::require(const Call& call, KeyUse use) const {
  Answer<Caller> caller = check_credential(keys_, call.authorization);
  if (!caller || caller->use == use) return caller;
  return Refusal{Refusal::Code::kForbidden, fmt::format("authorization: this call needs the {} key, not the {} key",
                                                        to_string(use), to_string(caller->use))};
}

Answer<v1::JoinResponse> Api::join(const Call& call, const v1::JoinRequest& request) {
  Answer<v1::JoinResponse> answer = unless_store_is_down([&] { return seat(call, request); });
  JoinOutcome outcome = answer ? JoinOutcome::kSeated : JoinOutcome::kRefused;
  if (!answer && answer.error().code == Refusal::Code::kFull) outcome = JoinOutcome::kFull;
  if (!answer && answer.error().code == Refusal::Code::kUnavailable) outcome = JoinOutcome::kUnavailable;
  joins_.with([&](auto& joins) { ++joins.of(outcome); });
  return answer;
}

Answer<v1::JoinResponse> Api::seat(const Call& call, const v1::JoinRequest& request) {
  if (!anonymous_joins_ || !call.authorization.empty()) {
    if (const Answer<Caller> caller = require(call, KeyUse::kBackend); !caller) return caller.error();
  }
  // Just after a start, the answer is worth the short wait for the fleet to report in.
  const Time patience_ends = system_clock().now() + 2 * Replica::kSettlingTime;
  while (true) {
    const bool settled = replica_.settled(wall_time());
    Answer<v1::JoinResponse> answer = join_world(replica_, request, wall_time());
    if (answer || answer.error().code != Refusal::Code::kUnavailable || settled ||
        system_clock().now() > patience_ends) {
      return answer;
    }
    std::this_thread::sleep_for(25ms);
  }
}

void Api::collect(Scrape& scrape) const {
  scrape.counters("reckon_joins_total", "Joins that this replica answered.", "outcome", kJoinOutcomeNames,
                  joins_.copy());
}

}  // namespace reckon
