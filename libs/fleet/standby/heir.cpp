#include "fleet/standby/heir.h"

#include "authority/history/checkpoint.h"

namespace reckon {
namespace {

/// A few milliseconds of work.
constexpr uint32_t kEntitiesAtATime = 3000;
constexpr Duration kWaitForStandby = 1s;

}  // namespace

Result<Heir> Heir::start(ZoneFactory& factory, const v1::Lease& lease, const std::string& description,
                         std::shared_ptr<const JournalFold> fold, const v1::Checkpoint& rows) {
  v1::Checkpoint setup;
  setup.set_game(rows.game());
  setup.set_zone(rows.zone());
  setup.set_tick(rows.tick());
  setup.set_description(rows.description());
  setup.set_expected_entities(fold->end() + rows.entities_size());
  ZoneFactory::Prepared hosted = factory.prepare(lease, description, &setup, true);
  if (!hosted) return Error{hosted.error().message};
  return Heir(std::move(*hosted), std::move(fold), rows.formats());
}

void Heir::load(uint32_t place, Time now) {
  loaded_[place] = {EntityId::kNone, fold_->version(place)};
  if (!fold_->has(place) || fold_->has_player(place)) return;
  Zone& zone = hosted_->zone();
  v1::SavedEntity entity;
  fold_->read(place, entity);
  if (entity.has_player() || !Translator(zone.model(), zone.formats(), formats_).translate(entity)) return;
  // One that has changed places may be here already. finish() then finds that both places have changed.
  const EntityRecord* record = zone.adopt(std::move(entity), zone.simulation().tick(), now);
  loaded_[place] = record != nullptr ? Loaded{record->entity.id, fold_->version(place)} : Loaded{};
}

bool Heir::work(Time now) {
  const uint32_t first = loaded_.size();
  loaded_.resize(std::min(first + kEntitiesAtATime, fold_->end()));
  for (uint32_t place = first; place < loaded_.size(); ++place) load(place, now);
  hosted_->journal().write(now);
  if (!loaded_at_) hosted_->zone().warm_up();
  if (loaded_.size() < fold_->end()) return false;
  if (!loaded_at_) loaded_at_ = now;
  return hosted_->journal().is_filled() || now - *loaded_at_ > kWaitForStandby;
}

void Heir::add_changed(v1::Checkpoint& rest) {
  Zone& zone = hosted_->zone();
  loaded_.resize(fold_->end());
  for (uint32_t place = 0; place < loaded_.size(); ++place) {
    if (loaded_[place].version == fold_->version(place)) continue;
    const bool is_there = fold_->has(place) && !fold_->has_player(place);
    if (is_there) fold_->read(place, *rest.add_entities());
    if (is_there && EntityId{rest.entities().rbegin()->id()} == loaded_[place].id) continue;
    if (const EntityRecord* gone = zone.simulation().entities().find(loaded_[place].id)) zone.give_up(*gone, false);
  }
}

Result<std::unique_ptr<HostedZone>> Heir::finish(v1::Checkpoint rest, Time now) && {
  Zone& zone = hosted_->zone();
  // A server of release 1.0.0 sends no journal, and the whole zone here.
  const bool has_journal = fold_->tick() != Tick{};
  hosted_->set_arrival([fold = fold_, whole = has_journal ? v1::Checkpoint() : rest, has_journal] {
    return has_journal ? fold->to_checkpoint() : whole;
  });
  fold_->add_parts_of_players(rest);
  add_changed(rest);
  if (const Problem problem = fit_checkpoint(rest, zone.id(), zone.model())) return *problem;
  hosted_->resume(rest, now);
  return std::move(hosted_);
}

}  // namespace reckon
