#pragma once

#include <optional>

#include "arena/types.h"

namespace arena {

/// The walls: none at all, or square pillars on a regular lattice, which fits a world of any size.
class Map {
 public:
  static constexpr float kPillarSpacingM = 16;
  static constexpr float kPillarHalfWidthM = 1.5F;

  explicit Map(bool pillars) : pillars_(pillars) {}

  /// Moves a player that is inside a wall or past the edge back out, and stops its motion that way.
  void keep_out(Vec3& position, Vec3& velocity, const reckon::Bounds& bounds) const;
  /// How far a ray goes before it meets a wall or the floor, up to `range`.
  [[nodiscard]] float clear_distance(Vec3 from, Vec3 direction, float range) const;

 private:
  bool pillars_;
};

/// How far along the ray it first touches a player standing at `feet`.
std::optional<float> ray_hits_player(Vec3 from, Vec3 direction, Vec3 feet);

}  // namespace arena
