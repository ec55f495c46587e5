#include "arena/map.h"

#include <limits>

namespace arena {
namespace {

/// The stretch of a ray that is inside a shape, narrowed by one pair of faces at a time.
struct Stretch {
  float enters = 0;
  float leaves = std::numeric_limits<float>::max();

  void clip(float from, float direction, float low, float high) {
    if (direction == 0) {
      if (from < low || from > high) leaves = -1;
      return;
    }
    const float first = (low - from) / direction;
    const float second = (high - from) / direction;
    enters = std::max(enters, std::min(first, second));
    leaves = std::min(leaves, std::max(first, second));
  }
  [[nodiscard]] bool empty() const { return enters > leaves; }
};

float nearest_pillar(float coordinate) {
  return (std::floor(coordinate / Map::kPillarSpacingM) + 0.5F) * Map::kPillarSpacingM;
}

void keep_between(float& position, float& velocity, float low, float high) {
  if (position < low) velocity = std::max(velocity, 0.0F);
  if (position > high) velocity = std::min(velocity, 0.0F);
  position = std::clamp(position, low, high);
}

}  // namespace

void Map::keep_out(Vec3& position, Vec3& velocity, const reckon::Bounds& bounds) const {
  if (pillars_) {
    constexpr float kReach = kPillarHalfWidthM + kRadiusM;
    const Vec3 centre{nearest_pillar(position.x), nearest_pillar(position.y), 0};
    const Vec3 gap = position - centre;
    if (std::abs(gap.x) < kReach && std::abs(gap.y) < kReach) {
      float Vec3::* const axis = std::abs(gap.x) > std::abs(gap.y) ? &Vec3::x : &Vec3::y;
      position.*axis = centre.*axis + std::copysign(kReach, gap.*axis);
      if (velocity.*axis * gap.*axis < 0) velocity.*axis = 0;
    }
  }
  keep_between(position.x, velocity.x, bounds.min.x + kRadiusM, bounds.max.x - kRadiusM);
  keep_between(position.y, velocity.y, bounds.min.y + kRadiusM, bounds.max.y - kRadiusM);
}

float Map::clear_distance(Vec3 from, Vec3 direction, float range) const {
  if (direction.z < 0) range = std::min(range, from.z / -direction.z);
  if (!pillars_) return range;
  // Steps of a quarter of the spacing pass through the cell of every pillar that the ray could touch.
  constexpr float kStepM = kPillarSpacingM / 4;
  for (int step = 0; static_cast<float>(step - 1) * kStepM < range; ++step) {
    const Vec3 point = from + direction * (static_cast<float>(step) * kStepM);
    const Vec3 centre{nearest_pillar(point.x), nearest_pillar(point.y), 0};
    Stretch inside;
    inside.clip(from.x, direction.x, centre.x - kPillarHalfWidthM, centre.x + kPillarHalfWidthM);
    inside.clip(from.y, direction.y, centre.y - kPillarHalfWidthM, centre.y + kPillarHalfWidthM);
    if (!inside.empty()) return std::min(range, inside.enters);
  }
  return range;
}

std::optional<float> ray_hits_player(Vec3 from, Vec3 direction, Vec3 feet) {
  const Vec3 level = reckon::on_ground(direction);
  const Vec3 to_axis = reckon::on_ground(feet - from);
  const float level_squared = std::max(dot(level, level), 1e-12F);
  const float closest = dot(to_axis, level) / level_squared;
  const Vec3 miss = to_axis - level * closest;
  const float spare = kRadiusM * kRadiusM - dot(miss, miss);
  if (spare < 0) return std::nullopt;
  const float half = std::sqrt(spare / level_squared);
  Stretch inside{std::max(closest - half, 0.0F), closest + half};
  inside.clip(from.z, direction.z, feet.z, feet.z + kHeightM);
  return inside.empty() ? std::nullopt : std::optional(inside.enters);
}

}  // namespace arena
