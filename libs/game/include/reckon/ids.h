#pragma once

#include <compare>
#include <cstdint>

namespace reckon {

/// One step of the simulation. Ticks count from the start of 1970, so all zones with one tick rate agree on them.
struct Tick {
  int64_t count = 0;

  auto operator<=>(const Tick&) const = default;
  Tick& operator++() {
    ++count;
    return *this;
  }
  friend constexpr Tick operator+(Tick tick, int64_t ticks) { return {tick.count + ticks}; }
  friend constexpr Tick operator-(Tick tick, int64_t ticks) { return {tick.count - ticks}; }
  friend constexpr int64_t operator-(Tick later, Tick earlier) { return later.count - earlier.count; }
};

/// The same for one player name, everywhere and always.
enum class PlayerId : uint64_t {};
/// Internal.
enum class ZoneId : uint64_t {};
/// Anything in a zone: a player's avatar, a rocket, a pick-up.
enum class EntityId : uint32_t { kNone = 0 };

// The game chooses these, and keeps each one's meaning for good.
enum class KindId : uint8_t { kPlayer = 0 };
enum class CommandId : uint8_t {};
enum class CooldownGroup : uint8_t {};
enum class PartId : uint8_t {};
/// Of a message, an effect or a post. Zero is the type of a message that was sent without one.
enum class MessageType : uint16_t {};

/// The team of an entity that is on none.
inline constexpr uint32_t kNoTeam = UINT32_MAX;

/// The one entity of a kind that is declared a singleton. It has this id in every instance.
constexpr EntityId singleton(KindId kind) { return EntityId{UINT32_MAX - static_cast<uint32_t>(kind)}; }

}  // namespace reckon
