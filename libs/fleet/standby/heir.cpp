#include "fleet/standby/heir.h"

#include "authority/history/checkpoint.h"
#include "wire/hash.h"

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

bool Heir::load_posts() {
  const size_t stop = loaded_posts_.size() + kEntitiesAtATime;
  v1::Checkpoint some;
  fold_->each_post(loaded_posts_.empty() ? 0 : loaded_posts_.back().first + 1,
                   [&](uint64_t serial, const std::string& row) {
                     loaded_posts_.emplace_back(serial, hash_of(bytes_of(row)));
                     return some.MergeFromString(row) && loaded_posts_.size() < stop;
                   });
  v1::Crossing crossing;
  crossing.mutable_held()->mutable_posts()->Swap(some.mutable_posts());
  if (!crossing.held().posts().empty()) hosted_->zone().cross(crossing);
  return loaded_posts_.size() < stop;
}

void Heir::add_changed_posts(v1::Checkpoint& rest) const {
  auto loaded = loaded_posts_.begin();
  fold_->each_post(0, [&](uint64_t serial, const std::string& row) {
    const std::pair now(serial, hash_of(bytes_of(row)));
    for (; loaded != loaded_posts_.end() && loaded->first <= serial; ++loaded) {
      if (*loaded == now) return ++loaded, true;
      rest.add_outdated_posts(loaded->first);
    }
    return rest.MergeFromString(row);
  });
  for (; loaded != loaded_posts_.end(); ++loaded) rest.add_outdated_posts(loaded->first);
}

bool Heir::work(Time now) {
  const uint32_t first = loaded_.size();
  loaded_.resize(std::min(first + kEntitiesAtATime, fold_->end()));
  for (uint32_t place = first; place < loaded_.size(); ++place) load(place, now);
  const bool has_posts = load_posts();
  hosted_->journal().write(now);
  if (!loaded_at_) hosted_->zone().warm_up();
  if (loaded_.size() < fold_->end() || !has_posts) return false;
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
  add_changed_posts(rest);
  if (const Problem problem = fit_checkpoint(rest, zone.id(), zone.model())) return *problem;
  hosted_->resume(rest, now);
  return std::move(hosted_);
}

}  // namespace reckon
