#include "authority/sessions/ended_sessions.h"

#include <algorithm>

#include "protocol/model/tick_rate.h"

namespace reckon {
namespace {

constexpr Duration kReasonSavedFor = 30s;

}  // namespace

void EndedSessions::push(Ended ended) {
  if (ended_.size() == kMaxSessions) pop();
  ended.row = ++rows_;
  changes_.note({Table::kEnded, ended.row});
  ended_.push_back(std::move(ended));
}

void EndedSessions::pop() {
  changes_.note({Table::kEnded, ended_.front().row});
  ended_.pop_front();
}

void EndedSessions::add(const Admission& admission, const Ending& ending, Time now) {
  push({admission.player, admission.generation, unix_ms(now), ending});
}

void EndedSessions::forget_old(Time now) {
  while (!ended_.empty() && ended_.front().unix_ms < unix_ms(now - kResumeTokenLifetime)) pop();
  recent_unix_ms_ = unix_ms(now - kReasonSavedFor);
}

void EndedSessions::forget(PlayerId player) {
  std::erase_if(ended_, [&](const Ended& ended) {
    if (ended.player == player) changes_.note({Table::kEnded, ended.row});
    return ended.player == player;
  });
}

const Ending* EndedSessions::ending_of(const Admission& admission) const {
  const auto found = std::ranges::find_if(ended_, [&](const Ended& ended) {
    return ended.player == admission.player && ended.generation == admission.generation;
  });
  return found == ended_.end() ? nullptr : &found->ending;
}

void EndedSessions::list_rows(std::vector<RowKey>& keys) const {
  for (const Ended& ended : ended_) keys.push_back({Table::kEnded, ended.row});
}

void EndedSessions::write_row(RowKey key, v1::Checkpoint& saved) const {
  const auto ended = std::ranges::lower_bound(ended_, key.id, {}, &Ended::row);
  if (key.table != Table::kEnded || ended == ended_.end() || ended->row != key.id) return;
  v1::EndedSession& session = *saved.add_ended_sessions();
  session.set_player(static_cast<uint64_t>(ended->player));
  session.set_generation(ended->generation);
  session.set_code(static_cast<uint32_t>(ended->ending.code));
  session.set_ended_unix_ms(ended->unix_ms);
  if (ended->unix_ms >= recent_unix_ms_) session.set_reason(ended->ending.reason);
}

void EndedSessions::load(const v1::Checkpoint& saved) {
  for (const v1::EndedSession& session : saved.ended_sessions()) {
    push({PlayerId{session.player()},
          session.generation(),
          session.ended_unix_ms(),
          {known_end_code(session.code()),
           session.reason().empty() ? "The session has ended." : cut_reason(session.reason())}});
  }
}

}  // namespace reckon
