#include "fleet/borders/mirrors.h"

#include "authority/history/formats.h"

namespace reckon {
namespace {

/// Beyond the view radius: for the hysteresis of interest, and for a viewer that is a little over its own border.
constexpr float kSightShare = 1.05F;
constexpr float kSightMarginM = 4;
constexpr Duration kVouchFor = 200ms;
constexpr Duration kSilentNeighbour = 300ms;
/// Longer than a failover takes, so that the neighbour's players stand still and do not vanish.
constexpr Duration kForgetMirrorsAfter = 4s;
/// A peer that is this far behind is sent no frames until it has caught up.
constexpr size_t kMaxFrameBacklog = 512 << 10;
constexpr int64_t kTicksPerName = 16;

bool overlap(const Bounds& a, const Bounds& b) {
  return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y;
}

}  // namespace

Mirrors::Mirrors(Zone& zone, const Mail& mail) : zone_(zone), mail_(mail) {
  const WorldConfig& world = zone.model().config().world;
  for (uint32_t cell = 0; cell < world.cell_count(); ++cell) {
    const Bounds sight = world.cell_bounds(cell).grown(world.view_radius_m * kSightShare + kSightMarginM);
    if (cell != cell_of(zone.id()) && overlap(sight, zone.simulation().area())) neighbours_.push_back({cell, sight});
  }
}

void Mirrors::list(const EntityRecord& record, uint64_t term, v1::BorderFrame& frame) {
  v1::SavedEntity& entity = *frame.add_entities();
  zone_.simulation().save_entity(record, Simulation::Depth::kMirror, entity);
  entity.set_term(term);
  if (record.avatar && (zone_.simulation().tick().count + record.index) % kTicksPerName == 0)
    entity.set_name(record.avatar->name);
}

void Mirrors::send_frames() {
  const Simulation& simulation = zone_.simulation();
  const Entities& entities = simulation.entities();
  const Tick tick = simulation.tick();
  const Tick too_old = tick - simulation.model().rate().ticks(kForgetMirrorsAfter);
  if (tick.count % 8 == 0) remove_where([&](const Zone::Papers& papers) { return papers.listed < too_old; });
  std::erase_if(vouched_, [&](const Vouched& vouched) { return vouched.until < tick; });

  for (const Neighbour& neighbour : neighbours_) {
    const Directory::Entry* home = mail_.premises().directory().find(mail_.zone_of(neighbour.cell));
    if (home == nullptr || mail_.premises().peers().backlog(home->server) > kMaxFrameBacklog) continue;
    v1::PeerMessage message;
    v1::BorderFrame& frame = *message.mutable_frame();
    *frame.mutable_formats() = zone_.formats();
    frame.set_has_room(simulation.has_room());
    for (const Grid::Point& point : zone_.publisher().grid().points()) {
      if (!neighbour.sight.contains({point.x, point.y, 0}) || !entities.owned(point.index)) continue;
      list(entities[point.index], zone_.term_of(entities[point.index]), frame);
    }
    for (const Vouched& vouched : vouched_) {
      const EntityRecord* record = vouched.cell == neighbour.cell ? nullptr : entities.find(vouched.id);
      if (record == nullptr || entities.owned(record->index)) continue;
      const Vec3 position = simulation.shown_motion(*record).position;
      if (neighbour.sight.contains(position)) list(*record, zone_.term_of(*record) - 1, frame);
    }
    mail_.send(neighbour.cell, tick, std::move(message));
  }
}

void Mirrors::take_frame(uint32_t cell, Tick tick, v1::BorderFrame& frame, const Contest& contest) {
  const auto neighbour = std::ranges::find(neighbours_, cell, &Neighbour::cell);
  if (neighbour == neighbours_.end()) return;
  neighbour->had_room = frame.has_room() ? tick : Tick{};
  const Entities& entities = zone_.simulation().entities();
  const Translator translator(zone_.model(), zone_.formats(), frame.formats());
  for (v1::SavedEntity& entity : *frame.mutable_entities()) {
    const EntityRecord* known = entities.find(EntityId{entity.id()});
    const uint64_t term = known != nullptr ? zone_.term_of(*known) : 0;
    if (known != nullptr && entities.owned(known->index)) {
      if (entity.term() > term) contest(*known, entity.term());
      continue;
    }
    // A zone that has gone back to a checkpoint lists its own with lower terms than before.
    const bool outranked = known != nullptr && entity.term() < term && zone_.papers(*known).home != cell;
    if (!outranked && translator.translate(entity)) put(entity, cell, tick);
  }
  remove_where([&](const Zone::Papers& papers) { return papers.home == cell && papers.listed < tick; });
}

void Mirrors::put(v1::SavedEntity& entity, uint32_t cell, Tick tick) {
  const Entities& entities = zone_.simulation().entities();
  const WorldConfig& world = zone_.model().config().world;
  const EntityId id{entity.id()};
  // Mirrors leave room for the zone's own.
  if (entities.find(id) == nullptr &&
      std::cmp_greater_equal(entities.mirror_count(), world.zone_capacity + world.max_entities))
    return;
  crossing_.set_tick(tick.count);
  crossing_.mutable_mirror()->Swap(&entity);
  zone_.cross(crossing_);
  const EntityRecord* record = entities.find(id);
  if (record == nullptr || entities.owned(record->index)) return;
  Zone::Papers& papers = zone_.papers(*record);
  papers.term = crossing_.mirror().term();
  papers.home = cell;
  papers.listed = tick;
  if (!crossing_.mirror().name().empty()) papers.name = crossing_.mirror().name();
}

void Mirrors::remove_where(const auto& is_gone) {
  const Entities& entities = zone_.simulation().entities();
  for (EntityIndex index = 0; index < entities.end(); ++index) {
    if (entities.alive(index) && !entities.owned(index) && is_gone(zone_.papers(entities[index])))
      zone_.give_up(entities[index], false);
  }
}

void Mirrors::vouch_for(const EntityRecord& record, uint32_t cell) {
  Zone::Papers& papers = zone_.papers(record);
  papers.home = cell;
  papers.listed = zone_.simulation().tick() + zone_.model().rate().ticks(kVouchFor);
  vouched_.push_back({record.entity.id, cell, papers.listed});
}

bool Mirrors::may_hand_to(uint32_t cell) const {
  const auto neighbour = std::ranges::find(neighbours_, cell, &Neighbour::cell);
  return neighbour == neighbours_.end() ||
         zone_.simulation().tick() - neighbour->had_room <= zone_.model().rate().ticks(kSilentNeighbour);
}

void Mirrors::save(v1::Checkpoint& saved) const {
  const Entities& entities = zone_.simulation().entities();
  for (EntityIndex index = 0; index < entities.end(); ++index) {
    if (!entities.alive(index) || entities.owned(index)) continue;
    const Zone::Papers& papers = zone_.papers(entities[index]);
    v1::SentEntity& mirror = *saved.add_mirrors();
    zone_.simulation().save_entity(entities[index], Simulation::Depth::kMirror, *mirror.mutable_entity());
    mirror.mutable_entity()->set_term(papers.term);
    mirror.mutable_entity()->set_name(papers.name);
    mirror.set_cell(papers.home);
    mirror.set_tick(papers.listed.count);
  }
}

void Mirrors::restore(const v1::Checkpoint& saved) {
  for (v1::SentEntity mirror : saved.mirrors()) {
    const EntityId id{mirror.entity().id()};
    put(*mirror.mutable_entity(), mirror.cell(), Tick{saved.tick()});
    if (const EntityRecord* record = zone_.simulation().entities().find(id))
      zone_.papers(*record).listed = sound_tick(mirror.tick());
  }
}

}  // namespace reckon
