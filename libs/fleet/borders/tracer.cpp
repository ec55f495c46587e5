#include "fleet/borders/tracer.h"

namespace reckon {
namespace {

constexpr Duration kTraceAgainAfter = 333ms;
/// The most by which two zones' ticks differ.
constexpr Duration kClockSlack = 1s;
constexpr size_t kMaxQuestionsPerTick = 4096;
constexpr size_t kMaxFound = 16384;
constexpr size_t kEndsRemembered = 16384;

}  // namespace

Tracer::Finding Tracer::find(EntityId entity) {
  if (const auto found = found_.find(entity); found != found_.end()) return {false, found->second};
  const Tick tick = zone_.simulation().tick();
  if (has_ended(entity)) return {true};
  Search& search = searches_[entity];
  search.wanted = tick;
  if (search.unanswered.empty() && !search.is_in_doubt) return {true};
  if (tick >= search.ask_at) {
    search.ask_at = kLastTick;
    turns_.push_back(entity);
  }
  return {};
}

size_t Tracer::ask(EntityId entity, Search& search) {
  const Tick tick = zone_.simulation().tick();
  if (search.unanswered.empty()) {
    search.since = tick;
    search.is_in_doubt = false;
    for (uint32_t cell = 0; cell < zone_.model().config().world.cell_count(); ++cell) search.unanswered.insert(cell);
  }
  search.ask_at = tick + zone_.model().rate().ticks(kTraceAgainAfter);
  std::erase_if(search.unanswered, [&](uint32_t cell) { return sender_.is_of_first_release(cell); });
  for (const uint32_t cell : search.unanswered) {
    v1::PeerMessage message;
    message.mutable_trace()->set_entity(static_cast<uint32_t>(entity));
    message.mutable_trace()->set_since(search.since.count);
    sender_.send(cell, {}, std::move(message));
  }
  return search.unanswered.size();
}

void Tracer::end_tick() {
  std::erase_if(searches_, [&](const auto& search) { return search.second.wanted != zone_.simulation().tick(); });
  for (size_t questions = 0; questions < kMaxQuestionsPerTick && !turns_.empty(); turns_.pop_front()) {
    const auto search = searches_.find(turns_.front());
    if (search != searches_.end() && search->second.ask_at == kLastTick)
      questions += ask(search->first, search->second);
  }
}

void Tracer::note_end(EntityId entity) {
  if (ended_.insert(entity).second) ends_.push_back(entity);
  if (ends_.size() <= kEndsRemembered) return;
  ended_.erase(ends_.front());
  ends_.pop_front();
}

void Tracer::take_question(uint32_t cell, const v1::Trace& question) {
  const EntityId entity{question.entity()};
  const Entities& entities = zone_.simulation().entities();
  const EntityRecord* record = entities.find(entity);
  const Tick since = sound_tick(question.since()) - zone_.model().rate().ticks(kClockSlack);
  v1::PeerMessage message;
  *message.mutable_traced() = question;
  message.mutable_traced()->set_finding(record != nullptr && entities.owned(record->index) ? v1::Trace::FINDING_HERE
                                        : has_ended(entity)                                ? v1::Trace::FINDING_GONE
                                        : handoffs_.may_have_held(entity, since)           ? v1::Trace::FINDING_MAYBE
                                                                                 : v1::Trace::FINDING_UNSPECIFIED);
  sender_.send(cell, {}, std::move(message));
}

void Tracer::take_answer(uint32_t cell, const v1::Trace& answer) {
  const auto found = searches_.find(EntityId{answer.entity()});
  if (found == searches_.end() || found->second.since.count != answer.since()) return;
  Search& search = found->second;
  if (search.unanswered.erase(cell) == 0) return;
  if (answer.finding() == v1::Trace::FINDING_HERE) {
    if (found_.size() == kMaxFound) found_.clear();
    found_[found->first] = cell;
    searches_.erase(found);
  } else if (answer.finding() == v1::Trace::FINDING_GONE) {
    search.unanswered.clear();
    search.is_in_doubt = false;
  } else if (answer.finding() != v1::Trace::FINDING_UNSPECIFIED) {
    search.is_in_doubt = true;
  }
}

}  // namespace reckon
