// What client, zone and bots all know.
#pragma once

#include <reckon/ids.h>
#include <reckon/math.h>

inline constexpr reckon::KindId kTorpedo{1};
inline constexpr reckon::CommandId kFire{0};
inline constexpr int32_t kFullHull = 3;
inline constexpr float kTorpedoMps = 30;

struct Helm {
  float thrust = 0;
  float rudder = 0;
};

struct Ship {
  reckon::Vec3 position{};
  reckon::Vec3 velocity{};
  reckon::Aim heading{};
  int32_t hull = kFullHull;
  int32_t score = 0;
};

struct Torpedo {
  reckon::Vec3 position{};
  reckon::Vec3 velocity{};
  float age_s = 0;
};
