// What all the rules use. Whatever one entity does to another goes by post, so it works the same across a border.
#pragma once

#include <reckon/rules.h>

#include "outpost.pb.h"
#include "outpost/types.h"

namespace outpost {

using reckon::Entity;
using reckon::Post;
using reckon::State;
using reckon::ZoneAccess;
using namespace std::chrono_literals;

/// Hurt, to a soldier or a guard.
inline constexpr reckon::MessageType kHurtPost{101};
/// Vector, to a crate: a change of velocity.
inline constexpr reckon::MessageType kShovePost{102};
/// Give, to a soldier.
inline constexpr reckon::MessageType kItemPost{103};
// A soldier asks a buggy for a seat, is given a Seat, and gives it up.
inline constexpr reckon::MessageType kBoardPost{104};
inline constexpr reckon::MessageType kSeatPost{105};
inline constexpr reckon::MessageType kVacatePost{106};
// Timers.
inline constexpr reckon::MessageType kRespawnPost{107};
inline constexpr reckon::MessageType kExpirePost{108};
/// A team, in one byte, to the score.
inline constexpr reckon::MessageType kPointPost{109};
/// Give, by name, to a player whose gift came back after it had left.
inline constexpr reckon::MessageType kRefundPost{110};

inline constexpr Vec3 kWaist{0, 0, 1};

/// True once in that long. Entities take turns, by their ids.
inline bool is_due(const ZoneAccess& zone, std::chrono::milliseconds period, EntityId id = {}) {
  return (zone.tick().count + static_cast<uint32_t>(id)) % (zone.after(period) - zone.tick()) == 0;
}

/// The entity must be there.
inline Vec3 position_of(const ZoneAccess& zone, EntityId id) { return zone.pose(id)->position; }

inline Vector to_message(Vec3 v) {
  Vector message;
  message.set_x(v.x);
  message.set_y(v.y);
  message.set_z(v.z);
  return message;
}

inline Vec3 to_vector(const Vector& message) { return {message.x(), message.y(), message.z()}; }

/// The level's markers with that prefix that are in this zone.
void each_marker(const ZoneAccess& zone, std::string_view prefix, const auto& visit) {
  for (const reckon::Level::Marker& marker : zone.world().level->markers(prefix)) {
    if (zone.area().contains(marker.pose.position)) visit(marker.pose);
  }
}

}  // namespace outpost
