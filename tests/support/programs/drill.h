// Real processes and bots on real sockets, for breaking on purpose. The tests ask whether anyone was lost, and the
// benchmark how long it took.
#pragma once

#include "lab/bots/bot.h"
#include "net/udp_socket.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {

class Drill {
 public:
  enum class Event : uint8_t { kNone, kTerminate, kDrain, kKill, kHang, kPortChange, kCrossings, kKillAmidCrossings };
  static constexpr std::array kEventNames = {"nothing",
                                             "SIGTERM",
                                             "drain",
                                             "kill -9",
                                             "SIGSTOP, SIGCONT",
                                             "ports change",
                                             "border crossings",
                                             "kill -9 amid crossings"};

  struct Plan {
    Event event{};
    bool redis = false;
    int bots = 0;
    std::string behaviour = "fight";
    std::string link = "rtt=100ms";
    uint64_t crossings = 1000;
  };

  struct Outcome {
    RunResult run;
    /// Kills that a bot had been told of, and was then told that it did not have.
    int score_lost = 0;
    /// Bots whose reliable channel did not work afterwards.
    int mute = 0;
    /// At the end, on all servers together.
    int players = 0;
    int zones = 0;
    /// Of the oldest checkpoint that a zone was restored from, at the moment of the fault.
    Duration world_lost{};
  };

  /// Returns once every bot is playing.
  explicit Drill(Plan plan);
  Outcome run();

 private:
  /// In a grid, a quarter as many again run to and fro over a border or through the corner.
  class Runner;

  struct Player final : DatagramSink {
    void send(const Address& to, Bytes datagram) override { socket->send(to, datagram); }
    void open_socket() { socket = std::make_unique<UdpSocket>(*resolve_address("127.0.0.1:0")); }

    std::unique_ptr<UdpSocket> socket;
    Time alarm;
    int32_t score = 0;
  };

  [[nodiscard]] bool is_grid() const { return plan_.event >= Event::kCrossings; }
  void add_bots();
  /// Returns false if that has not come true after a long time.
  bool play_until(const std::function<bool()>& done);
  void play_for(Duration duration);
  /// The bots play on meanwhile.
  void alongside(const std::function<void()>& work);
  void cause_event(Process& busiest);

  const Plan plan_;
  RealFleet fleet_;
  Bot::Troupe troupe_;
  Casting casting_;
  std::vector<Player> players_;
  std::vector<std::unique_ptr<Bot>> bots_;
  BatchReceiver receiver_;
  int score_lost_ = 0;
};

}  // namespace reckon::testing
