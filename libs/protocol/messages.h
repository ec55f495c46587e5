// What travels on the reliable stream. Each message starts with a byte for its type. Readers skip types that they do
// not know, and bytes after the fields that they do.
#pragma once

#include "protocol/model.h"
#include "transport/reliable_stream.h"
#include "wire/codec.h"

namespace reckon {

inline constexpr uint32_t kProtocolVersion = 1;

enum class MessageType : uint8_t {
  kHello,
  kFarewell,
  kWelcome,
  kGame,
  kCommandRequest,
  kCommandResult,
  kCooldowns,
  kShared,
};

/// The client's first message.
struct Hello {
  static constexpr MessageType kType = MessageType::kHello;
  uint32_t protocol_version = kProtocolVersion;
  std::string game;
  uint32_t game_version = 0;

  static void code(auto& io, auto& self) {
    io.number(self.protocol_version);
    io.text(self.game, kMaxNameBytes);
    io.number(self.game_version);
  }
};

/// Why the zone is about to disconnect, in words that the player can be shown.
struct Farewell {
  static constexpr MessageType kType = MessageType::kFarewell;
  std::string reason;

  static void code(auto& io, auto& self) { io.text(self.reason, 512); }
};

struct Welcome {
  static constexpr MessageType kType = MessageType::kWelcome;
  EntityId entity{};
  Tick tick;
  ZoneId zone{};
  Bounds bounds;
  std::vector<uint8_t> description;

  static void code(auto& io, auto& self) {
    io.fixed(self.entity);
    io.fixed(self.tick.count);
    io.require(self.tick >= Tick{} && self.tick <= kLastTick);
    io.fixed(self.zone);
    for (auto* corner : {&self.bounds.min, &self.bounds.max}) {
      io.fixed(corner->x);
      io.fixed(corner->y);
    }
    io.text(self.description, kMaxDescriptionBytes);
  }
};

struct CommandRequest {
  static constexpr MessageType kType = MessageType::kCommandRequest;
  /// Steps of `view_delay` in one tick.
  static constexpr float kDelaySteps = 32;

  uint16_t serial = 0;
  CommandId id{};
  uint32_t argument = 0;
  uint16_t tick_low = 0;
  /// How long before that tick the client was drawing the others.
  uint16_t view_delay = 0;

  static void code(auto& io, auto& self) {
    io.fixed(self.serial);
    io.number(self.id);
    io.number(self.argument);
    io.fixed(self.tick_low);
    io.number(self.view_delay);
  }
};

struct CommandResult {
  static constexpr MessageType kType = MessageType::kCommandResult;
  uint16_t serial = 0;
  bool ran = false;
  /// How many ticks later than asked it ran.
  uint32_t ticks_late = 0;
  EntityId projectile{};

  static void code(auto& io, auto& self) {
    io.fixed(self.serial);
    io.flag(self.ran);
    io.number(self.ticks_late);
    io.number(self.projectile);
  }
};

/// In ticks, by group.
using CooldownTable = std::array<uint32_t, kMaxCooldownGroups>;

struct Cooldowns {
  static constexpr MessageType kType = MessageType::kCooldowns;
  CooldownTable ticks{};

  static void code(auto& io, auto& self) {
    for (auto& group : self.ticks) io.number(group);
  }
};

/// The shared state, in Layout::write_exact() form, follows it.
struct SharedChange {
  static constexpr MessageType kType = MessageType::kShared;
  Tick from;

  static void code(auto& io, auto& self) { io.fixed(self.from.count); }
};

/// The game's own bytes follow it.
struct GameMessage {
  static constexpr MessageType kType = MessageType::kGame;
  static constexpr size_t kMaxBytes = 16 * 1024;
  static void code(auto& /*io*/, auto& /*self*/) {}
};

/// `append(bits)` may add to the message. False if the stream has no room.
template <class Message>
[[nodiscard]] bool post(ReliableStream& stream, const Message& message, auto&& append) {
  std::array<uint8_t, ReliableStream::kMaxMessageBytes> buffer;
  BitWriter bits(buffer);
  bits.write(static_cast<uint8_t>(Message::kType), 8);
  const bool valid = encode(bits, message);
  append(bits);
  return valid && bits.ok() && stream.send(bits.written());
}

template <class Message>
[[nodiscard]] bool post(ReliableStream& stream, const Message& message) {
  return post(stream, message, [](BitWriter&) {});
}

}  // namespace reckon
