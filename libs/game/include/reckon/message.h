// Messages and posts. They are bytes to Reckon, and each call that takes or gives bytes also has a form for a Protocol
// Buffers message. Those forms are for rules and bots, so a client links Protocol Buffers only if the game does.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "reckon/ids.h"
#include "reckon/math.h"

namespace google::protobuf {
class MessageLite;
}

namespace reckon {
namespace detail {

struct RecipientsAccess;

template <class M>
concept Protobuf = std::is_base_of_v<google::protobuf::MessageLite, M>;

/// Equal messages give equal bytes, maps included, as a replay needs.
std::vector<uint8_t> to_bytes(const google::protobuf::MessageLite& message);
bool from_bytes(std::span<const uint8_t> bytes, google::protobuf::MessageLite& message);

template <Protobuf M>
std::optional<M> parsed(std::span<const uint8_t> bytes) {
  std::optional<M> message(std::in_place);
  if (!from_bytes(bytes, *message)) message.reset();
  return message;
}

}  // namespace detail

/// Between a client and the rules. The bytes are valid for the call that is given it.
struct Message {
  MessageType type{};
  std::span<const uint8_t> bytes{};

  /// Nothing if the bytes are no such message, which a client is free to send.
  template <detail::Protobuf M>
  [[nodiscard]] std::optional<M> as() const {
    return detail::parsed<M>(bytes);
  }
};

/// From rules to rules: the zone that owns `to` runs it once. No client can send one.
struct Post {
  EntityId to{};
  /// Whom it is returned to, if `to` is gone. It may be none.
  EntityId from{};
  MessageType type{};
  std::span<const uint8_t> bytes{};

  /// Nothing if the bytes are no such message.
  template <detail::Protobuf M>
  [[nodiscard]] std::optional<M> as() const {
    return detail::parsed<M>(bytes);
  }
};

/// Players of one instance, in whichever of its zones they are.
class Recipients {
 public:
  Recipients(EntityId player)  // NOLINT(google-explicit-constructor): callers pass a player
      : player_(player) {}

  static Recipients all() { return Recipients(Sort::kAll); }
  static Recipients team(uint32_t number) {
    Recipients recipients(Sort::kTeam);
    recipients.team_ = number;
    return recipients;
  }
  /// Those within `radius` on the ground.
  static Recipients around(Vec3 centre, float radius) {
    Recipients recipients(Sort::kAround);
    recipients.centre_ = centre;
    recipients.radius_ = radius;
    return recipients;
  }

 private:
  friend struct detail::RecipientsAccess;
  enum class Sort : uint8_t { kPlayer, kTeam, kAround, kAll };

  explicit Recipients(Sort sort) : sort_(sort) {}

  Sort sort_ = Sort::kPlayer;
  EntityId player_{};
  uint32_t team_ = 0;
  Vec3 centre_;
  float radius_ = 0;
};

}  // namespace reckon
