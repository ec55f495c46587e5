// Trades, loot, kills and chat on a grid of 3 by 3, on real servers, of which one is killed.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <list>
#include <thread>

#include "net/net_address.h"
#include "net/udp_socket.h"
#include "os/system.h"
#include "support/market.h"
#include "support/programs/real_fleet.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

class RealTrade : public ::testing::Test {
 protected:
  struct Socket final : DatagramSink {
    void send(const Address& to, Bytes datagram) override { udp.send(to, datagram); }
    UdpSocket udp{*resolve_address("127.0.0.1:0")};
  };

  bool play_until(const std::function<bool()>& done) {
    for (const Time end = system_clock().now() + 1min; !done(); std::this_thread::sleep_for(2ms)) {
      if (system_clock().now() > end) return false;
      for (size_t number = 0; const Socket& socket : sockets_) {
        Bot& bot = *market_.bots[number++];
        for (const auto& [from, bytes, arrived] : receiver_.receive(socket.udp)) bot.arrive(from, bytes, arrived);
        bot.wake(system_clock().now());
      }
    }
    return true;
  }

  /// Asking a server takes a while, so the bots play in between.
  bool play_and_ask_until(const std::function<bool()>& done) {
    Time next;
    return play_until([&] { return system_clock().now() >= next && (next = system_clock().now() + 250ms, done()); });
  }

  bool trade_for_kills(int more) {
    const int kills = market_.total(&bazaar::Player::kills) + more;
    return play_until([&] { return market_.total(&bazaar::Player::kills) >= kills; });
  }

  const std::string program_ = std::filesystem::path(reckon({}).front()).replace_filename("bazaar");
  RealFleet fleet_{{.grid = 3, .servers = 3, .redis = true, .program = program_, .matchmaker_program = program_}};
  std::list<Socket> sockets_;
  BatchReceiver receiver_;
  Market market_{sodium_cipher(), "rtt=100ms,loss=5%", 200};
};

TEST_F(RealTrade, KeepsEveryItemLootKillAndLineThroughAKill) {
  for (int number = 0; number < 12; ++number)
    market_.add(fleet_.token_for("trader-" + std::to_string(number)), sockets_.emplace_back(), number,
                system_clock().now());
  ASSERT_TRUE(play_until([&] { return market_.is_ready(); }));
  market_.set_open(true);
  ASSERT_TRUE(trade_for_kills(20));
  ASSERT_TRUE(play_and_ask_until([&] { return fleet_.total("reckon_standby_zones") == 9; }));

  const auto busiest = std::ranges::max_element(
      fleet_.servers, {}, [](const Process& server) { return metric_of(server, "reckon_players"); });
  busiest->stop(SIGKILL);
  fleet_.servers.erase(busiest);
  ASSERT_TRUE(trade_for_kills(20));
  market_.set_open(false);

  play_and_ask_until([&] { return market_.audit().empty() && fleet_.total("reckon_posts_waiting") == 0; });
  EXPECT_THAT(market_.audit(), ::testing::IsEmpty());
  EXPECT_GT(fleet_.total("reckon_failovers_total"), 0);
  EXPECT_EQ(fleet_.total("reckon_rollbacks_total"), 0);
  EXPECT_GT(market_.total(&bazaar::Player::gifts), 100);
  EXPECT_GT(market_.total(&bazaar::Player::loots), 20);
  EXPECT_GT(market_.measured().zone_changes, 10);
}

}  // namespace
}  // namespace reckon::testing
