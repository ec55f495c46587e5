// The arena's state and input: what client, zone and bots all know.
#pragma once

#include "reckon/ids.h"
#include "reckon/math.h"

namespace arena {

using reckon::Aim;
using reckon::Vec3;

inline constexpr reckon::KindId kRocket{1};
inline constexpr reckon::KindId kPickup{2};

inline constexpr reckon::CommandId kFireRifle{0};
inline constexpr reckon::CommandId kFireRocket{1};
inline constexpr reckon::CommandId kDash{2};

inline constexpr reckon::CooldownGroup kRifleGroup{0};
inline constexpr reckon::CooldownGroup kRocketGroup{1};
inline constexpr reckon::CooldownGroup kDashGroup{2};

inline constexpr int32_t kFullHealth = 100;
inline constexpr int32_t kRifleCooldownMs = 300;
inline constexpr float kRifleRangeM = 45;
inline constexpr float kRocketSpeedMps = 30;

/// A player is an upright cylinder, and its position is at its feet.
inline constexpr float kRadiusM = 0.45F;
inline constexpr float kHeightM = 1.8F;
inline constexpr Vec3 kEye{0, 0, 1.5F};
inline constexpr Vec3 kChest{0, 0, 1.0F};

struct Controls {
  /// The wished velocity on the ground, as a share of the top speed. It is in the world's axes, not the player's, so
  /// that looking around does not bend a presumed path.
  float move_x = 0;
  float move_y = 0;
  Aim aim;
  bool jump = false;
};

struct Player {
  Vec3 position;
  Vec3 velocity;
  Aim aim;
  /// While this runs down, after a dash or a blast, the player slides and cannot steer.
  float slide_s = 0;
  int32_t health = kFullHealth;
  int32_t score = 0;
  int32_t shots = 0;
  int32_t hits = 0;
  bool rapid_fire = false;
  float respawn_s = 0;
  float rapid_fire_s = 0;

  [[nodiscard]] bool alive() const { return health > 0; }
};

struct Rocket {
  Vec3 position;
  Vec3 velocity;
  float flown_s = 0;
};

/// Halves the rifle's cooldown for a while.
struct Pickup {
  Vec3 position;
  bool available = true;
  float returns_in_s = 0;
};

}  // namespace arena
