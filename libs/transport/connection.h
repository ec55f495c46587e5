#pragma once

#include "transport/packet.h"
#include "transport/path_probe.h"
#include "wire/time.h"

namespace reckon {

/// The client end of netcode 1.02, for one token. Give it each datagram, and call update() often.
class Connection {
 public:
  enum class Status : uint8_t {
    kRequesting,
    kResponding,
    kConnected,
    kClosed,
    kDenied,
    kNoAnswer,
    kTimedOut,
    kNarrowPath,
    kTokenExpired,
    kTokenInvalid,
  };

  Connection(Bytes token, const Cipher& cipher, DatagramSink& sink, Time now);

  /// The payload, valid until the next call, or nothing if the datagram held none.
  Bytes receive(const Address& from, Bytes datagram, Time now);
  void send(Bytes payload, Time now);
  void update(Time now);
  void close();
  /// A new connection on the same token, to its other addresses. There is one at most, while the token lasts.
  std::optional<Connection> try_elsewhere(Time now);

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] Time last_heard() const { return last_heard_; }
  /// The address that it is trying, or has reached.
  [[nodiscard]] const Address& server() const { return token_.terms.servers[server_index_]; }
  [[nodiscard]] bool ended() const { return status_ > Status::kConnected; }

 private:
  [[nodiscard]] bool token_expired(Time now) const;
  void update_handshake(Time now);
  void send_packet(PacketType type, Bytes body);

  const Cipher& cipher_;
  DatagramSink& sink_;
  Status status_ = Status::kRequesting;
  size_t server_index_ = 0;
  /// Never restarted, not even for the next address: all of them share one key.
  uint64_t next_sequence_ = 0;
  ReplayWindow window_;
  Time started_;
  Time last_heard_;
  Time next_send_;
  int requests_sent_ = 0;
  bool tried_elsewhere_ = false;
  PathProbe probe_;
  ConnectToken token_;
  std::array<uint8_t, kChallengeBytes> challenge_{};
  DatagramBuffer received_{};
};

}  // namespace reckon
