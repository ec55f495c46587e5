#include "authority/entities.h"

namespace reckon {

EntityRecord& Entities::add(KindId kind, const State& state, EntityId owner) {
  if (free_.empty()) {
    assert(records_.size() < records_.capacity());
    free_.push_back(end());
    records_.emplace_back();
    kinds_.push_back(kGone);
  }
  const EntityIndex index = free_.back();
  free_.pop_back();
  // After 2^32 spawns the ids come round, and skip those still in use.
  do {
    ++last_id_;
  } while (EntityId{last_id_} == EntityId::kNone || by_id_.contains(EntityId{last_id_}));
  const EntityId id{last_id_};
  by_id_.emplace(id, index);
  kinds_[index] = kind;
  return records_[index] = {.index = index, .entity = {id, kind, kind == KindId::kPlayer ? id : owner, state}};
}

void Entities::remove(EntityRecord& record) {
  by_id_.erase(record.entity.id);
  record.avatar.reset();
  kinds_[record.index] = kGone;
  free_.push_back(record.index);
}

}  // namespace reckon
