#include "authority/zone.h"

#include "authority/history/saved_channel.h"
#include "authority/world/formats.h"

namespace reckon {

std::unique_ptr<Rules> create_rules(const ServerGame& game, const Model& model, RuleMonitor& monitor) {
  const HookCall call{Hook::kCreate, &monitor};
  const RunningHook::Scope scope(monitor.running(), call);
  return game.create_rules(model.game());
}

Zone::Zone(const Setup& setup, std::unique_ptr<RecordingSink> recording, RuleMonitor& monitor, Time now)
    : id_(setup.id),
      formats_(formats_of(*setup.model)),
      outbox_(sessions_, setup.stats),
      simulation_(setup.model, create_rules(setup.game, *setup.model, monitor), setup.seed, outbox_, setup.saved,
                  {std::move(recording), &monitor}),
      replicator_(simulation_, sessions_, setup.wire, setup.stats),
      inbox_(sessions_, simulation_, replicator_, setup.stats),
      lifecycle_({id_, setup.server, sessions_, outbox_, simulation_, replicator_, terms_, setup.wire, setup.stats}) {
  if (setup.saved == nullptr) return;
  outbox_.load(*setup.saved);
  for (const v1::SavedEntity& saved : setup.saved->entities()) {
    const EntityRecord* record = simulation_.entities().find(EntityId{saved.id()});
    if (record == nullptr || session_of(record->index) != nullptr || saved.has_player() != (record->avatar != nullptr))
      continue;
    const bool twice = record->avatar && session_of(PlayerId{saved.player().id()}) != nullptr;
    twice ? give_up(*record, false) : take_in(saved, *record, now);
  }
  sessions_.ended().load(*setup.saved);
}

void Zone::simulate(Tick tick) {
  simulation_.run_tick(tick);
  if (!simulation_.has_faulted()) outbox_.end_tick(simulation_);
}

void Zone::replicate(const Clock& clock, uint32_t far_interval, PhaseTimer& timer) {
  const Time now = clock.now();
  lifecycle_.end_by_rules(now);
  if (sessions_.is_unsettled()) lifecycle_.end_overdue(now);
  replicator_.replicate(clock, now, far_interval, timer);
}

void Zone::set_send(const SendConfig& send) {
  if (send == simulation_.stage().send()) return;
  simulation_.set_send(send);
  outbox_.announce(send);
}

void Zone::save(SaveDepth depth, v1::Checkpoint& saved) const {
  saved.set_zone(static_cast<uint64_t>(id_));
  *saved.mutable_formats() = formats_;
  save_state(simulation_.state(), saved);
  outbox_.save(saved);
  sessions_.ended().save(model().rate().time_of(simulation_.tick()), saved);
  const Entities& entities = simulation_.entities();
  for (EntityIndex index = 0; index < entities.end(); ++index) {
    entities.prefetch(index);
    if (entities.owned(index)) save_entity(entities[index], depth, *saved.add_entities());
  }
}

void Zone::save_entity(const EntityRecord& record, SaveDepth depth, v1::SavedEntity& saved) const {
  reckon::save_entity(simulation_.state(), record, depth, saved);
  saved.set_term(term_of(record));
  if (!saved.has_player()) return;
  const Session& session = *session_of(record.index);
  saved.mutable_player()->set_generation(session.admission.generation);
  if (depth == SaveDepth::kCheckpoint) return;
  // A channel that the client may never have heard of cannot be carried on.
  const bool unheard_of = session.announcing && session.takeover.afresh;
  if (session.has_channel() && !unheard_of) save_channel(session, *saved.mutable_player()->mutable_channel());
}

void Zone::take_in(const v1::SavedEntity& saved, const EntityRecord& record, Time now) {
  terms_[record] = saved.term();
  if (record.avatar) lifecycle_.restore(saved.player(), record.index, now);
}

const EntityRecord* Zone::adopt(v1::SavedEntity saved, Tick tick, Time now) {
  const EntityId id{saved.id()};
  const Entities& entities = simulation_.entities();
  const EntityRecord* before = entities.find(id);
  const bool has_player = saved.has_player() && session_of(PlayerId{saved.player().id()}) != nullptr;
  if (has_player || (before != nullptr && entities.owned(before->index))) return nullptr;
  v1::Crossing crossing;
  crossing.set_tick(tick.count);
  *crossing.mutable_adopt() = std::move(saved);
  cross(crossing);
  const EntityRecord* record = entities.find(id);
  if (record == nullptr || !entities.owned(record->index)) return nullptr;
  take_in(crossing.adopt(), *record, now);
  return record;
}

void Zone::give_up(const EntityRecord& record, bool keep_mirror) {
  if (Session* session = session_of(record.index)) lifecycle_.forget(*session);
  v1::Crossing crossing;
  const auto id = static_cast<uint32_t>(record.entity.id);
  keep_mirror ? crossing.set_release(id) : crossing.set_forget(id);
  cross(crossing);
}

}  // namespace reckon
