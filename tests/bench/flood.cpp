// What honest players get from a zone server that is being sent junk, or has admitted clients that misbehave. It starts
// that server itself, on loopback, and sends to no other.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <thread>

#include "lab/network/virtual_network.h"
#include "net/udp_socket.h"
#include "os/system.h"
#include "protocol/packets/inputs.h"
#include "support/programs/real_fleet.h"
#include "transport/channel/channel.h"
#include "transport/connection.h"
#include "transport/sodium_cipher.h"

namespace {

using namespace reckon;
using namespace reckon::testing;

constexpr const char* kLink = "rtt=100ms";
constexpr Duration kRound = 20s;
constexpr int kLatecomers = 10;
constexpr double kLeastHz = 29.5;
/// Of a vandal's 1,000, those that are over its rate. They count only while it has a session.
constexpr double kVandalRejectedPerS = 300;

/// Half are requests with a sound header, which cost the server a decryption. The rest are noise of any length, some of
/// it with the first byte of a payload, a response, or a datagram from another server.
std::vector<std::vector<uint8_t>> make_junk(const SealedToken& genuine) {
  SeededEntropy entropy(1);
  std::vector<std::vector<uint8_t>> junk(1024);
  for (size_t i = 0; i < junk.size(); ++i) {
    if (i % 2 == 0) {
      SealedToken forged = genuine;
      entropy.fill(forged.bytes);
      DatagramBuffer buffer;
      const Bytes request = write_request(buffer, forged);
      junk[i].assign(request.begin(), request.end());
    } else {
      junk[i].resize(1 + entropy.draw<uint16_t>() % kMaxDatagramBytes);
      entropy.fill(junk[i]);
      junk[i][0] = std::array<uint8_t, 4>{junk[i][0], 0x15, 0x13, 0x0F}[i / 2 % 4];
    }
  }
  return junk;
}

void send_junk(const ConnectToken& genuine, int per_second, const std::stop_token& stop) {
  const auto junk = make_junk(genuine.sealed);
  const UdpSocket socket(*resolve_address("127.0.0.1:0"));
  BatchSender sender(socket);
  const Time start = system_clock().now();
  for (int64_t sent = 0; !stop.stop_requested(); std::this_thread::sleep_for(500us)) {
    const double due = to_seconds(system_clock().now() - start) * per_second;
    for (; static_cast<double>(sent) < due; ++sent)
      sender.send(genuine.terms.servers.front(), junk[sent % junk.size()]);
    sender.flush();
  }
}

enum class Vice : uint8_t { kNonsense, kNeverAcks, kFloodsMessages };

/// A client that joins properly, and then sends 1,000 packets a second with its vice in them.
class Vandal final : private DatagramSink {
 public:
  Vandal(Bytes token, Vice vice) : vice_(vice), connection_(token, sodium_cipher(), *this, system_clock().now()) {}

  /// False once the server has closed the connection.
  bool act(Time now) {
    for (const Datagram& datagram : receiver_.receive(socket_))
      take(connection_.receive(datagram.from, datagram.bytes, now), now);
    connection_.update(now);
    const auto transmit = [&](Bytes payload) { connection_.send(payload, now); };
    if (!takeover_) {
      send_in_lobby(Hello{kProtocolVersion, "arena", 1}, transmit);
      return !connection_.ended();
    }
    if (vice_ == Vice::kFloodsMessages)
      (void)enqueue(channel_.stream(), GameMessage{}, [](BitWriter& bits) { bits.write_u64(0); });
    std::array<uint8_t, kMaxPayloadBytes> buffer{};
    BitWriter bits(buffer);
    PayloadStart::of(PayloadKind::kTakeover, takeover_->channel_id).write(bits);
    bits.write_u64(takeover_->channel_id);
    channel_.write(bits, 600, now);
    if (vice_ == Vice::kNonsense) {
      for (int i = 0; i < 100; ++i) bits.write(entropy_.draw<uint32_t>(), 32);
    } else {
      write_inputs(bits, {}, true, {}, {});
    }
    transmit(bits.written());
    return !connection_.ended();
  }

 private:
  void send(const Address& to, Bytes datagram) override { socket_.send(to, datagram); }

  void take(Bytes payload, Time now) {
    BitReader bits(payload);
    const PayloadKind kind = PayloadStart::read(bits).kind;
    if (payload.empty() || kind == PayloadKind::kLobby || deaf_) return;
    if (kind == PayloadKind::kTakeover) decode(bits, takeover_.emplace());
    if (channel_.read(bits, now).rejection) return;
    while (!channel_.stream().next_message().empty()) continue;
    deaf_ = vice_ == Vice::kNeverAcks && bits.read_flag();
  }

  Vice vice_;
  UdpSocket socket_{*resolve_address("127.0.0.1:0")};
  BatchReceiver receiver_;
  Connection connection_;
  Channel channel_;
  std::optional<Takeover> takeover_;
  bool deaf_ = false;
  SeededEntropy entropy_{1};
};

/// It joins again each time that it is removed.
void misbehave(const RealFleet& fleet, Vice vice, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const auto vandal = std::make_unique<Vandal>(fleet.token_for("vandal"), vice);
    while (!stop.stop_requested() && vandal->act(system_clock().now())) std::this_thread::sleep_for(1ms);
  }
}

using Mischief = std::function<void(const RealFleet&, const std::stop_token&)>;

/// `least_rejected_per_s` shows that the mischief reached the server.
bool run_round(const std::string& name, int bots, double least_rejected_per_s, const Mischief& mischief) {
  const RealFleet fleet({.players = bots, .servers = 1});
  const Scratch scratch;
  Process swarm(fleet.swarm(bots, kRound + 1s, kLink, scratch.path("report")));
  if (!eventually([&] { return fleet.total("reckon_players") == bots; }))
    throw std::runtime_error("the bots did not get in");
  const std::string metrics = fleet.servers.front().logged("metrics");
  const auto before = scrape(metrics);
  const Time start = system_clock().now();
  const std::jthread trouble([&](const std::stop_token& stop) { mischief(fleet, stop); });
  std::this_thread::sleep_for(kRound / 2);
  const bool others_joined = Process(fleet.swarm(kLatecomers, 1s, kLink, scratch.path("late"))).wait() == 0;
  std::this_thread::sleep_for(start + kRound - system_clock().now());

  const auto after = scrape(metrics);
  const double seconds = to_seconds(system_clock().now() - start);
  const auto growth = [&](const std::string& prefix) {
    double sum = 0;
    for (const auto& [key, value] : after) sum += key.starts_with(prefix) ? value - before.at(key) : 0;
    return sum;
  };
  const bool all_stayed = swarm.wait() == 0;
  const auto report = nlohmann::json::parse(read_file(scratch.path("report")));
  const double rejected_per_s = growth("reckon_packets_rejected_total") / seconds;
  const double ticks_per_s = growth("reckon_tick_duration_seconds_count") / seconds;
  const double snapshots_per_s = report["down_packets_per_s"];
  const double removed =
      growth("reckon_sessions_ended_total") - growth(R"(reckon_sessions_ended_total{reason="left"})");
  fmt::print("| {} | {:.0f} | {:.0f} | {:.0f}% | {:.1f} | {:.1f} | {:.0f} ms | {} | {} | {} |\n", name, rejected_per_s,
             growth("reckon_socket_drops_total"), 100 * growth("process_cpu_seconds_total") / seconds, ticks_per_s,
             snapshots_per_s, report["longest_gap_ms"].get<double>(), report["disconnects"].get<int>(),
             others_joined ? "yes" : "NO", removed);
  std::fflush(stdout);
  return all_stayed && others_joined && std::min(ticks_per_s, snapshots_per_s) >= kLeastHz &&
         rejected_per_s >= least_rejected_per_s;
}

}  // namespace

int main(int argc, char** argv) try {
  int bots = 200;
  int per_second = 100'000;
  CLI::App app("Send junk to a zone server of this program's own, under bots");
  app.add_option("--bots", bots)->check(CLI::Range(1, 1900));
  app.add_option("--junk-per-second", per_second)->check(CLI::Range(1, 1'000'000));
  CLI11_PARSE(app, argc, argv);

  fmt::print(
      "| trouble | rejected/s | socket drops | busy | ticks/s | snapshots/s | longest gap | lost | others can join | "
      "removed |\n");
  bool passed = run_round("none", bots, 0, [](const RealFleet&, const std::stop_token&) {});
  passed &= run_round("junk", bots, 0.95 * per_second, [&](const RealFleet& fleet, const std::stop_token& stop) {
    send_junk(*parse_token(fleet.token_for("model")), per_second, stop);
  });
  for (const auto& [name, vice] : {std::pair{"nonsense", Vice::kNonsense},
                                   {"never acks", Vice::kNeverAcks},
                                   {"floods messages", Vice::kFloodsMessages}})
    passed &=
        run_round(name, bots, kVandalRejectedPerS,
                  [vice = vice](const RealFleet& fleet, const std::stop_token& stop) { misbehave(fleet, vice, stop); });
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_flood: %s\n", error.what());
  return 1;
}
