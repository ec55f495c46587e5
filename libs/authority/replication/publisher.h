#pragma once

#include "authority/world/grid.h"
#include "authority/world/simulation.h"

namespace reckon {

/// The half of replication that all viewers share. Once a tick it finds what changed in each entity, and packs a new
/// segment for those that have strayed from their last. Viewers then only compare stamps and copy bits.
class Publisher {
 public:
  /// Changes whenever what it stands for does. Viewers read one for each entity in view on every tick, so it is small.
  struct Stamp {
    uint16_t generation = 0;
    std::array<uint16_t, kDetails> motion{};
    /// For anyone, and for the owner. They also change when the generation does.
    std::array<uint16_t, 2> fields{};
    /// The length of its motion, were it written now.
    std::array<uint8_t, kDetails> motion_bits{};
  };

  /// What every snapshot tells a player of its own timeline.
  struct Progress {
    Tick confirmed;
    uint32_t surprises = 0;
    uint16_t checksum = 0;
  };

  struct Place {
    Vec3 position;
    EntityId id = EntityId::kNone;
    EntityId owner{};
    KindId kind{};
    uint8_t priority = 1;
    EntityStatus status;
  };

  /// All that it takes to send an entity's motion in this tick, in one cache line.
  struct alignas(kCacheLine) Dispatch {
    PackedSegment motion;
    Vec3 position;
    float reach_m = 0;
  };

  explicit Publisher(const Simulation& simulation);

  void publish();

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  /// Counts the calls of publish().
  [[nodiscard]] int64_t edition() const { return edition_; }
  [[nodiscard]] EntityIndex end() const { return stamps_.size(); }
  [[nodiscard]] const Stamp& stamp(EntityIndex index) const { return stamps_[index]; }
  [[nodiscard]] const Place& place(EntityIndex index) const { return places_[index]; }
  [[nodiscard]] const Progress& progress(EntityIndex player) const { return progress_[player]; }
  [[nodiscard]] const Dispatch& dispatch(EntityIndex index, Detail detail) const {
    return dispatches_[static_cast<size_t>(detail)][index];
  }
  [[nodiscard]] std::span<const uint32_t> field_codes(EntityIndex index) const {
    return std::span(field_codes_).subspan(index * fields_per_entity_, fields_per_entity_);
  }
  [[nodiscard]] FieldMask changed_after(EntityIndex index, int64_t edition) const;
  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Those that spawned or teleported since the previous edition.
  [[nodiscard]] std::span<const EntityIndex> arrivals() const { return arrivals_; }

 private:
  struct Stretch {
    Tick start;
    /// As viewers read it.
    Motion believed;
    PackedSegment packed;
  };

  void publish_entity(const EntityRecord& record);
  void publish_motion(const EntityRecord& record, const Motion& motion, Detail detail, bool afresh);
  [[nodiscard]] Motion aimed_ahead(const EntityRecord& player, Motion motion, Detail detail) const;
  void publish_progress(const EntityRecord& player);
  void renew(EntityIndex index);
  void publish_fields(const EntityRecord& record, bool afresh);

  const Simulation& simulation_;
  int64_t edition_ = 0;
  size_t fields_per_entity_ = 0;
  std::vector<Stamp> stamps_;
  std::vector<Place> places_;
  std::vector<Progress> progress_;
  std::array<std::vector<Dispatch>, kDetails> dispatches_;
  std::vector<std::array<Stretch, kDetails>> stretches_;
  // For each entity, the fields that anyone may see: their codes, and the editions in which they last changed.
  std::vector<uint32_t> field_codes_;
  std::vector<int64_t> field_editions_;
  std::vector<EntityIndex> arrivals_;
  Grid grid_;
};

}  // namespace reckon
