// A zone server and real clients with nothing between them, small and quick enough to build for each fuzzed input.
#pragma once

#include <deque>
#include <functional>

#include "arena/types.h"
#include "client/client.h"
#include "fleet/hosting/host.h"
#include "lab/network/virtual_network.h"

namespace reckon::testing {

const ServerGame& arena_game();

/// Leaves the text as it is, and checks one byte of the key, so that what is altered on the way still reaches a parser.
const Cipher& clear_cipher();

/// The arena, 40 m square, with room for few. `settings` win over that.
std::shared_ptr<const Model> small_arena(SettingValues settings = {});
/// The same, of the game with parts and posts.
std::shared_ptr<const Model> small_bazaar(SettingValues settings = {});
/// Whichever of the two it is a model of.
const ServerGame& game_of(const Model& model);

class Rig final : public Clock {
 public:
  static constexpr Address kServer{{127, 0, 0, 1}, 1, Address::Family::kIpv4};
  static constexpr ZoneId kZone = world_zone(0, 0);
  static constexpr Key kTokenKey{7};
  static constexpr Time kStart{1'800'000'000s};

  /// It runs in circles, jumps, fires and writes, and draws all that it sees.
  class Player final : private DatagramSink {
   public:
    Player(Rig& rig, uint16_t number, Bytes token);
    void frame();

    const Address address;
    std::vector<ClientEvent> events;
    Client client;

   private:
    void send(const Address& /*to*/, Bytes datagram) override { rig_.carry(address, kServer, datagram); }
    Rig& rig_;
  };

  /// A datagram on its way.
  struct Letter {
    Address from;
    Address to;
    std::vector<uint8_t> bytes;
  };

  /// It has no zone yet.
  Rig(std::shared_ptr<const Model> model, const Cipher& cipher, Entropy& entropy);

  /// `saved` and `recording` may be null. A zone that is `live` starts at the tick at which it was saved.
  void open_zone(const v1::Checkpoint* saved = nullptr, bool live = false,
                 std::unique_ptr<RecordingSink> recording = {});
  TokenBytes token_for(uint16_t number);
  /// Players are numbered from 1, in the order in which they are added.
  Player& add_player() { return add_player(token_for(players.size() + 1)); }
  Player& add_player(Bytes token) { return players.emplace_back(*this, players.size() + 1, token); }
  static Address address_of(uint16_t number) { return {{127, 0, 0, 2}, number, Address::Family::kIpv4}; }

  /// Each tick is the players' frames and then the server's.
  void run(int ticks);
  /// It arrives in the next tick.
  void carry(const Address& from, const Address& to, Bytes datagram);
  /// Hands it over now, without showing it to `on_letter`.
  void deliver(const Letter& letter);

  [[nodiscard]] Time now() const override { return now_; }
  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] HostedZone& hosted() const { return *host.find(kZone); }
  /// Null if it has none.
  [[nodiscard]] Session* session_of(uint16_t number) const { return hosted().zone().session_of(PlayerId{number}); }

  /// May alter each datagram before it arrives. One that it empties is lost.
  std::function<void(Letter&)> on_letter;

 private:
  struct ServerSocket final : DatagramSink {
    explicit ServerSocket(Rig& owner) : rig(owner) {}
    void send(const Address& to, Bytes datagram) override { rig.carry(kServer, to, datagram); }
    Rig& rig;
  };

  void deliver_all();

  std::shared_ptr<const Model> model_;
  const Cipher& cipher_;
  Entropy& entropy_;
  Time now_ = kStart;
  ServerSocket socket_{*this};
  std::vector<Letter> post_;

 public:
  Host host;
  std::deque<Player> players;
};

/// What another zone server would send to a rig: a ping, and then the messages.
std::vector<std::vector<uint8_t>> datagrams_from_peer(const std::vector<v1::PeerMessage>& messages,
                                                      const Cipher& cipher);

/// Keeps a recording in memory.
class Tape final : public RecordingSink {
 public:
  explicit Tape(std::string& bytes) : bytes_(bytes) {}
  void append(Bytes bytes) override { bytes_.append(bytes.begin(), bytes.end()); }

 private:
  std::string& bytes_;
};

/// Gives out `bytes`, which must outlive it.
std::function<size_t(MutableBytes)> reader_of(Bytes bytes);

}  // namespace reckon::testing
