#pragma once

#include <deque>

#include "reckon/v1/admin.pb.h"
#include "rpc/matchmaker_client.h"
#include "support/programs/live_player.h"
#include "support/programs/own_network.h"
#include "support/programs/redis.h"

namespace reckon::testing {

/// Redis, a matchmaker, zone servers and players, with links that can be cut. It moves this process into a new network
/// namespace, so make it before any thread. Addresses tell the links apart:
///
///   127.0.0.1   the players, and the backend
///   127.0.1.N   the matchmaker, as server N - 1 reaches it
///   127.0.2.N   that server's UDP port
class OutageFleet {
 public:
  struct Plan {
    int servers = 3;
    /// Cells across and down.
    int grid = 3;
    /// They stand still, in the world.
    int players = 18;
    int match_seconds = 600;
  };
  struct Player {
    Player(std::string given, const std::string& token) : name(std::move(given)), live(token) {}

    std::string name;
    LivePlayer live;
  };

  /// Returns once the zones are spread over the servers, and the players are in.
  explicit OutageFleet(const Plan& plan);

  /// Players are told of its real address, unless another is given.
  void add_server(const std::string& advertised_host = "");
  /// Two more players enter it. Returns its id.
  std::string start_match();
  /// Bots that walk about, for as long as the result lives.
  [[nodiscard]] Process start_bots(int count) const;
  Answer<v1::JoinResponse> join(const std::string& name);
  void drain(size_t server);

  // Packets are dropped both ways, and nobody is told.
  static void cut_from_matchmaker(size_t server);
  static void cut_from_players(size_t server);
  static void cut_apart(size_t server, size_t other);
  static void mend_link_to_matchmaker(size_t server);
  static void mend();

  Answer<v1::GetMatchResponse> match(const std::string& id);
  v1::ListZonesResponse zones();
  size_t server_of(const std::string& zone);
  size_t server_of(const Player& player);
  /// Over all the servers.
  [[nodiscard]] int total(const std::string& metric) const;

 private:
  Scratch scratch_;
  KeyRing keys_;
  std::map<std::string, std::string> environment_;
  std::optional<Process> matchmaker_;
  std::optional<MatchmakerClient> backend_;
  std::optional<MatchmakerClient> admin_;

 public:
  std::optional<Redis> redis;
  std::deque<Process> servers;
  std::deque<Player> players;
};

/// Throws unless `condition` comes true. It is for setting the scene, not for what a drill is there to show.
void wait_until(const std::string& what, const std::function<bool()>& condition);

}  // namespace reckon::testing
