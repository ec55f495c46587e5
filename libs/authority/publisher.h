#pragma once

#include "authority/simulation.h"

namespace reckon {

/// The half of replication that all viewers share. Once a tick it finds what changed in each entity, and packs a new
/// segment for those that have strayed from their last. Viewers then only compare stamps and copy bits.
class Publisher {
 public:
  /// Changes whenever what it stands for does. Viewers read one for each entity in view on every tick, so it is small.
  struct Stamp {
    uint16_t generation = 0;
    std::array<uint16_t, kDetails> motion{};
    /// For anyone, and for the owner.
    std::array<uint16_t, 2> fields{};
  };

  struct Place {
    Vec3 position;
    float reach_m = 0;
    EntityId id = EntityId::kNone;
    EntityId owner{};
    KindId kind{};
    uint8_t priority = 1;
    EntityStatus status;
  };

  struct Stretch {
    PackedSegment packed;
    Tick start;
  };

  explicit Publisher(const Simulation& simulation);

  void publish();

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  /// Counts the calls of publish().
  [[nodiscard]] int64_t edition() const { return edition_; }
  [[nodiscard]] EntityIndex end() const { return stamps_.size(); }
  [[nodiscard]] const Stamp& stamp(EntityIndex index) const { return stamps_[index]; }
  [[nodiscard]] const Place& place(EntityIndex index) const { return places_[index]; }
  [[nodiscard]] const Stretch& stretch(EntityIndex index, Detail detail) const {
    return stretches_[static_cast<size_t>(detail)][index];
  }
  [[nodiscard]] FieldMask changed_after(EntityIndex index, int64_t edition) const;
  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Those that spawned or teleported since the previous edition.
  [[nodiscard]] std::span<const EntityIndex> arrivals() const { return arrivals_; }

 private:
  struct FieldVersion {
    uint32_t code = 0;
    int64_t edition = 0;
  };

  void publish_entity(const EntityRecord& record);
  void publish_motion(const EntityRecord& record, const Motion& motion, Detail detail, bool afresh);
  [[nodiscard]] Motion aimed_ahead(const EntityRecord& player, Motion motion, Detail detail) const;
  void publish_fields(const EntityRecord& record, bool afresh);

  const Simulation& simulation_;
  int64_t edition_ = 0;
  size_t fields_per_entity_ = 0;
  std::vector<Stamp> stamps_;
  std::vector<Place> places_;
  std::array<std::vector<Stretch>, kDetails> stretches_;
  /// What viewers make of each stretch.
  std::vector<std::array<Motion, kDetails>> believed_;
  std::vector<FieldVersion> fields_;
  std::vector<EntityIndex> arrivals_;
  Grid grid_;
};

}  // namespace reckon
