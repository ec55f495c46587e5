#pragma once

#include "fleet/admission/revocations.h"
#include "fleet/hosting/hosted_zone.h"
#include "fleet/hosting/overload.h"

namespace reckon {

using HostedZones = std::map<ZoneId, std::unique_ptr<HostedZone>>;

/// A zone server's connections, and which session each carries. One that carries none is in the lobby: its client is
/// joining, looking for its zone, waiting for a move, or has just been moved away.
class Reception final : public Zone::Wire, private Listener::Events {
 public:
  Reception(const GameDefinition& game, Listener::Config config, const Cipher& cipher, Entropy& entropy,
            DatagramSink& sink, const Clock& clock, Premises& premises, const HostedZones& zones,
            const Overload& overload);

  std::optional<Rejection> receive(const Datagram& datagram) {
    return listener_.receive(datagram.from, datagram.bytes, datagram.arrived);
  }
  /// Ahead of receive(), for at most this many.
  static constexpr size_t kPrefetchGroup = 8;
  void prefetch_senders(std::span<const Datagram> datagrams) const;
  /// About ten times a second.
  void update(Time now, uint64_t unix_s);

  /// Ends the sessions that they name, and refuses those from then on.
  void revoke(const google::protobuf::RepeatedPtrField<v1::Revocation>& revocations, Time now);

  [[nodiscard]] std::optional<ConnectionId> connection_of(const Admission& admission) const;
  [[nodiscard]] size_t connection_count() const { return listener_.connection_count(); }

 private:
  struct Seat {
    HostedZone* hosted = nullptr;
    Session* session = nullptr;
  };

  struct Visitor {
    Admission admission;
    Time connected;
    /// Its token has been used for what it was minted for.
    bool was_seated = false;
    std::optional<Time> turned_away;
    /// When a Hello last gave it a session.
    Time greeted;
    /// Of the Hellos that are coming now: when the first came, and the last, and when one was last redirected.
    Time first_hello;
    Time last_hello;
    Time redirected;
    Time resupplied;
    /// The zone that it last had looked up, and since when.
    ZoneId sought{};
    Time sought_at;
    /// The session that it carried last.
    ZoneId left_zone{};
    uint64_t left_epoch = 0;
    Time left_at;
    TokenBucket relays{Session::kPacketBurst};
    Time relayed_at;

    [[nodiscard]] bool is_newcomer() const { return !admission.resumes && !was_seated; }
  };

  using SessionKey = std::pair<PlayerId, uint64_t>;

  // In reception_hello.cpp.
  void take_hello(ConnectionId connection, BitReader& bits, Time now);
  /// Where to start looking for its player.
  [[nodiscard]] ZoneId first_zone(const Visitor& visitor, const Hello& hello, Time now) const;
  void seat_or_turn_away(ConnectionId connection, HostedZone& hosted, const Hello& hello, Time now);
  void redirect(ConnectionId connection, ZoneId zone, Time now);
  /// With a zone, it says that the zone is there.
  void send_token(ConnectionId connection, const ServerInfo& server, ZoneId zone, Time now);
  void turn_away(ConnectionId connection, const std::string& reason, std::optional<Departure> counted_as, Time now);

  /// Of a connection that carries no session.
  [[nodiscard]] bool has_outstayed(ConnectionId connection, Time now);
  void take_goodbye(ConnectionId connection);
  bool relay(Visitor& visitor, ZoneId zone, uint64_t epoch, Bytes payload);
  void forget(ConnectionId connection);
  [[nodiscard]] HostedZone* zone_at(ZoneId zone) const;
  Seat& seat_of(ConnectionId connection) { return seats_[static_cast<size_t>(connection)]; }
  Visitor& visitor_of(ConnectionId connection) { return *visitors_[static_cast<size_t>(connection)]; }

  std::optional<Rejection> refuses(const UserData& user_data) override;
  void on_connected(ConnectionId connection, const UserData& user_data, Time now) override;
  std::optional<Rejection> on_payload(ConnectionId connection, Bytes payload, Time now) override;
  void on_disconnected(ConnectionId connection, bool timed_out) override;

  void send(ConnectionId connection, Bytes payload, Time now) override { listener_.send(connection, payload, now); }
  void prefetch(ConnectionId connection) const override { listener_.prefetch(connection); }
  void seat(ConnectionId connection, Zone& zone, Session* session) override;
  void disconnect(ConnectionId connection) override;
  void edit_mirror(const Zone& zone, uint32_t home_cell, const v1::Edit& edit) override;

  GameDefinition game_;
  const Clock& clock_;
  Premises& premises_;
  const HostedZones& zones_;
  const Overload& overload_;
  Listener listener_;
  // By connection.
  std::vector<Seat> seats_;
  std::vector<std::optional<Visitor>> visitors_;
  /// The newest connection of each session.
  std::map<SessionKey, ConnectionId> by_session_;
  Revocations revocations_;
  uint32_t redirects_ = 0;
};

}  // namespace reckon
