#include "fleet/borders/mirrors.h"

#include "authority/world/formats.h"
#include "authority/zone.h"
#include "fleet/peers/peers.h"

namespace reckon {
namespace {

/// Beyond the view radius: for the hysteresis of interest, and for a viewer that is a little over its own border.
constexpr float kSightShare = 1.05F;
constexpr float kSightMarginM = 4;
constexpr Duration kLookAgainForEntity = 300ms;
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

Mirrors::Mirrors(Zone& zone, const BorderSender& sender, Mail& mail, Ownership& ownership)
    : zone_(zone), sender_(sender), mail_(mail), ownership_(ownership) {
  const WorldConfig& world = zone.model().config().world;
  for (uint32_t cell = 0; cell < world.cell_count(); ++cell) {
    const Bounds sight = world.cell_bounds(cell).grown(world.view_radius_m * kSightShare + kSightMarginM);
    if (cell != cell_of(zone.id()) && overlap(sight, zone.simulation().area())) neighbours_.push_back({cell, sight});
  }
}

void Mirrors::list(const EntityRecord& record, uint64_t term, v1::BorderFrame& frame) {
  v1::SavedEntity& entity = *frame.add_entities();
  save_entity(zone_.simulation().state(), record, SaveDepth::kMirror, entity);
  entity.set_term(term);
  if (record.avatar && (zone_.simulation().tick().count + record.index) % kTicksPerName == 0)
    entity.set_name(record.avatar->name);
}

void Mirrors::send_frames() {
  const Simulation& simulation = zone_.simulation();
  const Entities& entities = simulation.entities();
  const Tick tick = simulation.tick();
  const Tick too_old = tick - simulation.model().rate().ticks(kForgetMirrorsAfter);
  if (tick.count % 8 == 0)
    ownership_.drop_mirrors([&](const Ownership::Mirror& mirror) { return mirror.listed < too_old; });
  std::erase_if(handed_over_, [&](const HandedOver& handed) { return handed.until < tick; });

  for (const Neighbour& neighbour : neighbours_) {
    const Directory::Entry* home = sender_.host().directory.find(sender_.zone_of(neighbour.cell));
    if (home == nullptr || sender_.host().peers.backlog(home->server) > kMaxFrameBacklog) continue;
    v1::PeerMessage message;
    v1::BorderFrame& frame = *message.mutable_frame();
    *frame.mutable_formats() = zone_.formats();
    frame.set_has_room(simulation.has_room());
    for (const Grid::Point& point : zone_.publisher().grid().points()) {
      if (!neighbour.sight.contains({point.x, point.y, 0}) || !entities.owned(point.index)) continue;
      list(entities[point.index], zone_.term_of(entities[point.index]), frame);
    }
    for (const HandedOver& handed : handed_over_) {
      // Its new owner keeps its mirror until the parcel has left.
      const bool has_it = handed.cell == neighbour.cell && !sender_.journal().is_holding();
      const EntityRecord* record = has_it ? nullptr : entities.find(handed.id);
      if (record == nullptr || entities.owned(record->index)) continue;
      const Vec3 position = simulation.shown_motion(*record).position;
      if (neighbour.sight.contains(position)) list(*record, zone_.term_of(*record) - 1, frame);
    }
    sender_.send(neighbour.cell, tick, std::move(message));
  }
}

void Mirrors::take_frame(uint32_t cell, Tick tick, v1::BorderFrame& frame, Time now) {
  const auto neighbour = std::ranges::find(neighbours_, cell, &Neighbour::cell);
  if (neighbour == neighbours_.end()) return;
  neighbour->had_room = frame.has_room() ? tick : Tick{};
  ownership_.forget_old_despawns(tick);
  const Translator translator(zone_.model(), zone_.formats(), frame.formats());
  for (v1::SavedEntity& entity : *frame.mutable_entities()) {
    if (ownership_.weigh_listing(entity, cell, now) && translator.translate(entity))
      ownership_.put_mirror(entity, cell, tick);
  }
  ownership_.drop_mirrors([&](const Ownership::Mirror& mirror) { return mirror.home == cell && mirror.listed < tick; });
}

void Mirrors::send_edit(const EntityRecord& mirror, const v1::Edit& edit) {
  if (edit.despawn()) ownership_.note_despawn(mirror.entity.id, zone_.simulation().tick());
  mail_.send(ownership_.mirror(mirror).home, edit);
}

// An edit goes after its entity. While a parcel is held up, each of two zones takes the other for the owner, or
// has no trace of it.
void Mirrors::take_edit(const v1::Edit& edit, bool may_pass_on) {
  const Entities& entities = zone_.simulation().entities();
  const EntityRecord* record = entities.find(EntityId{edit.entity()});
  if (record != nullptr && entities.owned(record->index)) {
    v1::Crossing crossing;
    *crossing.mutable_edit() = edit;
    return zone_.cross(crossing);
  }
  if (!may_pass_on || mail_.is_stale(edit)) return;
  if (record == nullptr) return mail_.send(cell_of(zone_.id()), edit, zone_.model().rate().ticks(kLookAgainForEntity));
  // A server of release 1.0.0 goes by the hops.
  v1::Edit passed_on = edit;
  passed_on.set_hops(edit.hops() + 1);
  send_edit(*record, passed_on);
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
    const Ownership::Mirror& known = ownership_.mirror(entities[index]);
    v1::SentEntity& mirror = *saved.add_mirrors();
    save_entity(zone_.simulation().state(), entities[index], SaveDepth::kMirror, *mirror.mutable_entity());
    mirror.mutable_entity()->set_term(zone_.term_of(entities[index]));
    mirror.mutable_entity()->set_name(known.name);
    mirror.set_cell(known.home);
    mirror.set_tick(known.listed.count);
  }
}

void Mirrors::restore(const v1::Checkpoint& saved) {
  for (v1::SentEntity mirror : saved.mirrors()) {
    if (Ownership::Mirror* put = ownership_.put_mirror(*mirror.mutable_entity(), mirror.cell(), Tick{saved.tick()}))
      put->listed = sound_tick(mirror.tick());
  }
}

}  // namespace reckon
