// The first byte of every payload, and the payloads that are not part of a session.
//
//   session:   0 (2) | tag (6) | channel | inputs or a snapshot
//   takeover:  1 (2) | tag (6) | Takeover, or from a client the channel id (64) | channel | inputs or a snapshot
//   recovery:  3 (2) | tag (6) | Takeover | StreamRecovery | channel | a snapshot
//   lobby:     2 (2) | type (6) | Hello, Turnaway, RedirectPart, Goodbye or Enquiry
//
// A session outlives its connections: its acks and its reliable stream carry on wherever it goes. Lobby payloads are
// unreliable; the client repeats its Hello until it is answered.
#pragma once

#include "protocol/packets/messages.h"
#include "transport/packet.h"

namespace reckon {

enum class PayloadKind : uint8_t { kSession, kTakeover, kLobby, kRecovery };
enum class LobbyType : uint8_t { kHello, kTurnaway, kRedirectPart, kGoodbye, kEnquiry };

struct PayloadStart {
  static constexpr unsigned kTagBits = 6;

  PayloadKind kind{};
  /// The low bits of the session's channel id, or a LobbyType.
  uint8_t tag = 0;

  static PayloadStart of(PayloadKind kind, uint64_t channel_id) {
    return {kind, static_cast<uint8_t>(low_bits(channel_id, kTagBits))};
  }
  static PayloadStart read(BitReader& bits) {
    return {static_cast<PayloadKind>(bits.read(2)), static_cast<uint8_t>(bits.read(kTagBits))};
  }
  void write(BitWriter& bits) const { bits.write(static_cast<uint64_t>(kind) | tag << 2, 8); }
  bool operator==(const PayloadStart&) const = default;
};

/// Rises whenever a player gets a new owner or a new connection, and the highest holds. It follows the clock, so that a
/// zone that is restored from the past still outranks what it did before it crashed.
inline uint64_t next_term(uint64_t term, Time now) {
  return std::max(term + 1, unix_ms(now) << PayloadStart::kTagBits);
}

/// Starts each payload to a client until the client has acknowledged one: "I have your session now".
struct Takeover {
  uint64_t term = 0;
  /// Names the session's channel.
  uint64_t channel_id = 0;
  /// It begins now, so whatever the client had on its way is lost.
  bool afresh = false;
  ZoneId zone{};
  ServerKey server{};

  static void code(auto& io, auto& self) {
    io.fixed(self.term);
    io.fixed(self.channel_id);
    io.flag(self.afresh);
    io.fixed(self.zone);
    io.fixed(self.server);
  }
};

/// After a crash, a new channel carries on the stream of the last. Only the client knows whether that is sound: the
/// dead server may have told it more than it told its standby.
struct StreamRecovery {
  static constexpr size_t kMaxBytes = 52;

  struct Origin {
    uint64_t channel_id = 0;
    /// The new channel's stream is the same as that one's up to here.
    int64_t stream_end = 0;
  };

  /// The last channel, and the one before if the client may never have heard of the last.
  std::vector<Origin> origins;
  /// How much of the client's stream the zone has.
  int64_t received = 0;
  /// The player's, before the crash. A client that has followed a later one is in some other zone.
  uint64_t term = 0;
  /// Both streams are at their start, so any client can follow.
  bool is_new = false;

  [[nodiscard]] const Origin* origin(uint64_t channel_id) const {
    const auto found = std::ranges::find(origins, channel_id, &Origin::channel_id);
    return found == origins.end() ? nullptr : &*found;
  }
  [[nodiscard]] bool admits(uint64_t channel_id) const { return is_new || origin(channel_id) != nullptr; }

  static void code(auto& io, auto& self) {
    io.list(self.origins, 2, [&](auto& origin) {
      io.fixed(origin.channel_id);
      io.fixed(origin.stream_end);
    });
    io.fixed(self.received);
    io.fixed(self.term);
    io.flag(self.is_new);
  }
};

/// From a client that wants to join, or has lost touch with its zone.
struct Hello {
  static constexpr LobbyType kType = LobbyType::kHello;
  uint32_t protocol_version = kProtocolVersion;
  std::string game;
  uint32_t game_version = 0;
  // From the last Takeover, or zero.
  ZoneId zone{};
  uint64_t term = 0;
  uint64_t channel_id = 0;
  /// The fingerprint of the description that it has.
  uint64_t description = 0;
  /// For how long it has not heard from its zone.
  uint32_t silent_ms = 0;
  /// The server of each resume token that it holds.
  std::vector<ServerKey> tokens;
  /// It can follow a StreamRecovery.
  uint8_t recovers = 0;

  static void code(auto& io, auto& self) {
    io.number(self.protocol_version);
    io.text(self.game, kMaxNameBytes);
    io.number(self.game_version);
    io.fixed(self.zone);
    io.fixed(self.term);
    io.fixed(self.channel_id);
    io.fixed(self.description);
    io.number(self.silent_ms);
    io.list(self.tokens, kMaxListedServers, [&](auto& server) { io.fixed(server); });
    if (io.has_more()) io.fixed(self.recovers);
  }
};

/// A Hello from a client that is still in touch. It counts only if the zone has been restored since that lease.
struct Enquiry {
  static constexpr LobbyType kType = LobbyType::kEnquiry;
  uint64_t epoch = 0;
  Hello hello;

  static void code(auto& io, auto& self) {
    io.fixed(self.epoch);
    Hello::code(io, self.hello);
  }
};

/// Why a Hello will get no session.
struct Turnaway : Farewell {
  static constexpr LobbyType kType = LobbyType::kTurnaway;
};

/// A part of a ResumeToken, which is too long for one datagram. One that names a zone says "it is on that server".
struct RedirectPart {
  static constexpr LobbyType kType = LobbyType::kRedirectPart;
  static constexpr size_t kMaxBytes = 1000;
  static constexpr uint32_t kMaxParts = 3;
  uint32_t serial = 0;
  uint32_t index = 0;
  uint32_t count = 0;
  std::vector<uint8_t> bytes;

  static void code(auto& io, auto& self) {
    io.number(self.serial);
    io.number(self.index);
    io.number(self.count);
    io.require(self.index < self.count && self.count <= kMaxParts);
    io.text(self.bytes, kMaxBytes);
  }
};

/// The player is leaving. A disconnect alone does not say so: a client also closes connections that it has no use for.
struct Goodbye {
  static constexpr LobbyType kType = LobbyType::kGoodbye;
  /// The longest that either end waits for the client's last messages to arrive.
  static constexpr Duration kLongestWait = 5s;
  /// The zone is to read the client's stream this far first. Zero for at once.
  int64_t after_bytes = 0;

  static void code(auto& io, auto& self) {
    if (io.has_more()) io.fixed(self.after_bytes);
  }
};

/// Nothing if the payload is anything else.
inline std::optional<Goodbye> read_goodbye(Bytes payload) {
  BitReader bits(payload);
  if (PayloadStart::read(bits) != PayloadStart{PayloadKind::kLobby, static_cast<uint8_t>(Goodbye::kType)})
    return std::nullopt;
  Goodbye goodbye;
  return decode(bits, goodbye) ? goodbye : Goodbye{};
}

/// Calls `send(payload)`, unless the message is too long.
template <class Message>
void send_in_lobby(const Message& message, auto&& send) {
  std::array<uint8_t, kMaxPayloadBytes> buffer;
  BitWriter bits(buffer);
  PayloadStart{PayloadKind::kLobby, static_cast<uint8_t>(Message::kType)}.write(bits);
  if (encode(bits, message)) send(bits.written());
}

}  // namespace reckon
