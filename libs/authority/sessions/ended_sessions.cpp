#include "authority/sessions/ended_sessions.h"

#include <algorithm>

#include "protocol/model/tick_rate.h"

namespace reckon {
namespace {

/// Every checkpoint holds them all, so only the latest keep their text there.
constexpr Duration kReasonSavedFor = 30s;

}  // namespace

void EndedSessions::add(const Admission& admission, const Ending& ending, Time now) {
  while (!ended_.empty() && ended_.front().unix_ms < unix_ms(now - kResumeTokenLifetime)) ended_.pop_front();
  if (ended_.size() == kMaxSessions) ended_.pop_front();
  ended_.push_back({admission.player, admission.generation, unix_ms(now), ending});
}

void EndedSessions::forget(PlayerId player) {
  std::erase_if(ended_, [&](const Ended& ended) { return ended.player == player; });
}

const Ending* EndedSessions::ending_of(const Admission& admission) const {
  const auto found = std::ranges::find_if(ended_, [&](const Ended& ended) {
    return ended.player == admission.player && ended.generation == admission.generation;
  });
  return found == ended_.end() ? nullptr : &found->ending;
}

void EndedSessions::save(Time now, v1::Checkpoint& saved) const {
  for (const Ended& ended : ended_) {
    if (ended.unix_ms < unix_ms(now - kResumeTokenLifetime)) continue;
    v1::EndedSession& session = *saved.add_ended_sessions();
    session.set_player(static_cast<uint64_t>(ended.player));
    session.set_generation(ended.generation);
    session.set_code(static_cast<uint32_t>(ended.ending.code));
    session.set_ended_unix_ms(ended.unix_ms);
    if (ended.unix_ms >= unix_ms(now - kReasonSavedFor)) session.set_reason(ended.ending.reason);
  }
}

void EndedSessions::load(const v1::Checkpoint& saved) {
  for (const v1::EndedSession& session : saved.ended_sessions()) {
    if (ended_.size() == kMaxSessions) ended_.pop_front();
    ended_.push_back({PlayerId{session.player()},
                      session.generation(),
                      session.ended_unix_ms(),
                      {known_end_code(session.code()),
                       session.reason().empty() ? "The session has ended." : cut_reason(session.reason())}});
  }
}

}  // namespace reckon
