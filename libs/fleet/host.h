#pragma once

#include <map>

#include "authority/zone.h"
#include "fleet/overload.h"

namespace reckon {

/// A zone server without its sockets: any number of zones behind one port. Give it each datagram, and call run() at
/// next_run(). Its clock counts from the Unix epoch, since ticks do.
class Host final : private Listener::Events, private Zone::Wire, private DatagramSink {
 public:
  Host(const ServerGame& game, Listener::Config config, const Cipher& cipher, Entropy& entropy, const Clock& clock,
       DatagramSink& sink);

  /// `recording` may be null.
  void open_zone(ZoneId id, const std::shared_ptr<const Model>& model, uint32_t cell,
                 std::unique_ptr<RecordingSink> recording);
  void close_zone(ZoneId id, const std::string& reason);

  void receive(std::span<const Datagram> datagrams);
  /// How long the caller spent reading its socket and calling receive(): part of the server's load.
  void add_receive_time(Duration spent);
  /// Runs whatever ticks are due. Tokens are judged against `unix_s`, the wall clock.
  void run(uint64_t unix_s);
  [[nodiscard]] Time next_run() const;
  /// On virtual time, work takes no time by the host's own clock.
  void time_phases_with(const Clock& stopwatch) { stopwatch_ = &stopwatch; }

  [[nodiscard]] const std::map<ZoneId, std::unique_ptr<Zone>>& zones() const { return zones_; }
  [[nodiscard]] const ZoneStats& stats() const { return stats_; }
  ZoneStats& stats() { return stats_; }
  [[nodiscard]] const Overload& overload() const { return overload_; }

 private:
  struct Seat {
    Zone* zone = nullptr;
    Session* session = nullptr;
  };

  void prefetch_senders(std::span<const Datagram> datagrams) const;
  /// Returns whether a tick was due.
  bool run_zone(Zone& zone);

  std::optional<Rejection> refuses(const UserData& user_data) override;
  void on_connected(ConnectionId connection, const UserData& user_data, Time now) override;
  std::optional<Rejection> on_payload(ConnectionId connection, Bytes payload, Time now) override;
  void on_disconnected(ConnectionId connection, bool timed_out) override;
  void send(ConnectionId connection, Bytes payload, Time now) override { listener_.send(connection, payload, now); }
  void prefetch(ConnectionId connection) const override { listener_.prefetch(connection); }
  void disconnect(ConnectionId connection) override { listener_.disconnect(connection); }
  void send(const Address& to, Bytes datagram) override;

  const ServerGame& game_;
  Entropy& entropy_;
  const Clock& clock_;
  const Clock* stopwatch_ = &clock_;
  DatagramSink& sink_;
  ZoneStats stats_;
  Overload overload_;
  Listener listener_;
  Time next_upkeep_;
  Duration receive_time_{};
  std::map<ZoneId, std::unique_ptr<Zone>> zones_;
  /// By connection.
  std::vector<Seat> seats_;
};

}  // namespace reckon
