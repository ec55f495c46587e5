// A zone and hand-driven clients on virtual time.
#pragma once

#include "lab/experiment.h"
#include "support/test_game.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {

LinkConfig link(std::string_view text);

/// A peer behind a modelled link that a test can also cut.
class LinkedPeer : public Peer, public DatagramSink {
 public:
  LinkedPeer(VirtualNetwork& network, std::string_view link_text, uint64_t seed);

  void arrive(const Address& from, Bytes datagram, Time time) final;
  Time wake(Time now) final;
  void send(const Address& to, Bytes datagram) final;

  Duration frame_time = Duration(1s) / 60;
  /// Its process is stopped: datagrams wait in the socket.
  bool paused = false;
  /// That many of its next datagrams are lost.
  int lose_up = 0;
  int lose_down = 0;
  /// Larger datagrams are lost, in both directions.
  size_t path_bytes = kMaxDatagramBytes;
  /// The datagrams that it reads in one frame come last first.
  bool reads_backwards = false;
  int packets_sent = 0;
  size_t bytes_received = 0;
  size_t largest_datagram = 0;
  LinkConfig link_config;
  /// Is shown each datagram that is sent to it, lost or not.
  std::function<void(Bytes)> on_datagram;

 protected:
  /// With no kernel stamps, as in most engines: a datagram is taken to have arrived when it is read.
  virtual void receive(const Address& from, Bytes datagram) = 0;
  virtual void frame() = 0;

  VirtualNetwork& network_;

 private:
  VirtualNetwork::Port& port_;
  Pipe up_;
  Pipe down_;
  Time next_frame_;
};

/// The real client, driven frame by frame as a game would.
class TestPlayer final : public LinkedPeer {
 public:
  TestPlayer(VirtualNetwork& network, const GameDefinition& game, Bytes token, std::string_view link_text,
             uint64_t seed, const Cipher& cipher = sodium_cipher());

  /// Its own clock, which need not agree with the zone's.
  [[nodiscard]] Time now() const;
  [[nodiscard]] arena::Player predicted() const { return client.prediction().state().as<arena::Player>(); }
  [[nodiscard]] Vec3 drawn() const { return client.draw_self(now()).position; }
  /// Nothing if it is not being drawn.
  std::optional<DrawnEntity> sees(EntityId id);
  [[nodiscard]] int count(ClientEvent::Type type) const;
  void run(Vec3 velocity) { controls = {velocity.x / 25, velocity.y / 25, controls.aim}; }

  double clock_rate = 1;
  Duration clock_jump{};
  arena::Controls controls;
  /// Before each tick, and after each frame, while it is playing.
  std::function<void()> on_tick;
  std::function<void()> on_frame;
  std::vector<ClientEvent> events;
  const Time started;
  Client client;

 private:
  void receive(const Address& from, Bytes datagram) override { client.receive(from, datagram, now()); }
  void frame() override;
};

/// A client that keeps to the transport, and to nothing above it.
class RawPlayer final : public LinkedPeer {
 public:
  RawPlayer(VirtualNetwork& network, Bytes token, const Hello& hello, std::string_view link_text);

  /// `body` writes what follows the channel's header.
  void send_packet(const std::function<void(BitWriter&)>& body);

  std::function<void()> on_frame;
  Channel channel;
  Connection connection;
  std::optional<Welcome> welcome;
  std::string farewell;

 private:
  Hello hello_;
  std::optional<Takeover> takeover_;

  void receive(const Address& from, Bytes datagram) override;
  void frame() override;
};

class Scene {
 public:
  explicit Scene(SettingValues settings = {}, const ServerGame& game = test_game());

  /// Returns once it is playing at `position`, with no correction counted, or has been turned away.
  TestPlayer& add(Vec3 position, std::string_view link_text = "rtt=100ms");
  /// Returns at once.
  TestPlayer& connect(const GameDefinition& game, PlayerId player, std::string_view link_text = "rtt=100ms");
  RawPlayer& add_raw(const Hello& hello = {kProtocolVersion, "arena", 1}, std::string_view link_text = "rtt=100ms");

  void run(Duration duration) { network.run_for(duration); }
  /// Returns how long it took, or `limit`.
  Duration run_until(const std::function<bool()>& done, Duration limit = 10s);
  /// Runs one tick, in which the rules do this.
  void in_zone(std::function<void(ZoneAccess&)> action);

  [[nodiscard]] const Simulation& simulation() { return network.host().zones().at(zone)->simulation(); }
  [[nodiscard]] const ZoneStats& stats() { return network.host().stats(); }
  arena::Player in_zone(const TestPlayer& player) { return state_of(player.client.entity()); }
  arena::Player state_of(EntityId id) { return simulation().entities().find(id)->entity.state.as<arena::Player>(); }

  VirtualNetwork network;
  ZoneId zone;

 private:
  std::vector<std::unique_ptr<LinkedPeer>> peers_;
};

/// Bots with the named behaviours, admitted and ready to be measured.
std::unique_ptr<Experiment> experiment(SettingValues settings, int bots, const std::vector<std::string>& behaviours,
                                       std::string_view link_text, uint64_t seed = 1);

/// Prints a measured figure that the docs quote.
void print_figure(const std::string& what, double value);

}  // namespace reckon::testing
