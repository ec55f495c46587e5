#pragma once

#include <memory_resource>
#include <unordered_map>

#include "authority/command_queue.h"
#include "authority/timeline.h"
#include "protocol/snapshot.h"
#include "reckon/rules.h"
#include "wire/prefetch.h"

namespace reckon {

/// A place in the table of entities. It is used again after its entity is gone; an EntityId is not.
using EntityIndex = uint32_t;

/// What a player's entity has that others lack.
struct Avatar {
  Timeline timeline;
  CommandQueue commands;
};

struct EntityRecord {
  EntityIndex index = 0;
  uint8_t teleports = 0;
  /// Spares most ticks a look at the avatar's queue.
  bool has_commands = false;
  /// The first tick that showed it on its present path: since it spawned, or was last teleported.
  Tick shown_since;
  std::unique_ptr<Avatar> avatar;
  Entity entity;
};

/// A zone's entities. Records never move, and spawning allocates only when there are more than ever before.
class Entities {
 public:
  explicit Entities(size_t capacity) { records_.reserve(capacity); }

  EntityRecord& add(KindId kind, const State& state, EntityId owner);
  void remove(EntityRecord& record);

  [[nodiscard]] const EntityRecord* find(EntityId id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : &records_[found->second];
  }
  EntityRecord* find(EntityId id) { return const_cast<EntityRecord*>(std::as_const(*this).find(id)); }

  [[nodiscard]] size_t count() const { return by_id_.size(); }
  /// Every index is below this.
  [[nodiscard]] EntityIndex end() const { return records_.size(); }
  [[nodiscard]] bool alive(EntityIndex index) const { return kinds_[index] != kGone; }
  const EntityRecord& operator[](EntityIndex index) const { return records_[index]; }

  /// For a pass in order that is now at `index`: fetches the records ahead, and then the avatars that they point to.
  void prefetch(EntityIndex index) const {
    if (index + 6 >= end()) return;
    reckon::prefetch(&records_[index + 6], 3 * kCacheLine);
    if (const Avatar* avatar = records_[index + 3].avatar.get()) reckon::prefetch(avatar, sizeof(Timeline));
    if (const Avatar* avatar = records_[index + 1].avatar.get()) avatar->timeline.prefetch();
  }

  void each(KindId kind, auto&& visit) {
    for (EntityIndex index = 0, stop = end(); index < stop; ++index) {
      if (kinds_[index] == kind) visit(records_[index]);
    }
  }

 private:
  static constexpr KindId kGone{UINT8_MAX};

  std::vector<EntityRecord> records_;
  /// Apart from the records, so that looking for one kind reads a byte for each of the others.
  std::vector<KindId> kinds_;
  std::vector<EntityIndex> free_;
  uint32_t last_id_ = 0;
  std::pmr::unsynchronized_pool_resource nodes_;
  std::pmr::unordered_map<EntityId, EntityIndex> by_id_{&nodes_};
};

}  // namespace reckon
