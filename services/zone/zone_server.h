#pragma once

#include "common/udp_socket.h"
#include "fleet/host.h"
#include "zone/event_loop.h"
#include "zone/fleet_link.h"
#include "zone/recording_writer.h"
#include "zone/zone_metrics.h"

namespace reckon {

/// A Host with its socket, its loop, its metrics and its link to the matchmaker. It runs on threads of its own from
/// when it is made until it is destroyed.
class ZoneServer {
 public:
  struct Options {
    KeyRing keys;
    /// The server adds its own key and name.
    MatchmakerClient::Target matchmaker;
    Address udp;
    /// Where players reach it, if not at `udp`. A port of zero stands for the one that was bound.
    std::vector<Address> advertised;
    Address metrics;
    /// Empty for no recordings.
    std::string record_folder;
  };

  /// Or a Failure.
  ZoneServer(const ServerGame& game, const Options& options);
  ~ZoneServer();

  [[nodiscard]] const std::vector<Address>& public_addresses() const { return public_addresses_; }
  [[nodiscard]] const Address& metrics_address() const { return metrics_->address(); }
  [[nodiscard]] ZoneServerFigures figures() const { return figures_.copy(); }
  [[nodiscard]] const FleetLink& link() const { return *link_; }

 private:
  void on_wake();
  size_t receive();
  void obey(const v1::LinkResponse& orders);
  void open_zones(const v1::LinkResponse& orders);
  void publish(Time now);
  [[nodiscard]] v1::LinkRequest report() const;

  const ServerGame& game_;
  const std::string id_;
  const KeyRing keys_;
  UdpSocket socket_;
  /// How long datagrams may wait in the socket.
  Duration nap_;
  std::vector<Address> public_addresses_;
  BatchReceiver receiver_;
  BatchSender sender_;
  std::optional<RecordingWriter> recordings_;
  Host host_;
  std::map<ZoneId, v1::Lease> leases_;
  /// Leases that could not be opened are logged once, not on every answer.
  std::string unusable_description_;
  Time next_publish_;
  Guarded<ZoneServerFigures> figures_;
  std::atomic<bool> linked_up_ = false;
  std::atomic<bool> stopping_ = false;
  EventLoop loop_;
  std::optional<FleetLink> link_;
  std::unique_ptr<HttpServer> metrics_;
  std::thread thread_;
};

}  // namespace reckon
