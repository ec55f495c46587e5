// What one frame costs a game that calls the C API, with a given number of moving players in view.
#include <benchmark/benchmark.h>

#include "clients/c/c_player.h"

namespace reckon::testing {
namespace {

/// It plays at 60 frames a second among bots. All that it asks of the library is timed: opening and reading snapshots,
/// reconciling, predicting, sealing its packets, and fetching each player's place and health. The socket is not.
void client_frame(benchmark::State& state, const char* link_text) {
  using Stopwatch = std::chrono::steady_clock;
  const auto lab = experiment({{"world.size_m", std::array{35.0, 35.0}}}, static_cast<int>(state.range(0)),
                              {"wander", "strafe", "straight"}, "rtt=100ms");
  VirtualNetwork& network = lab->network();
  CPlayer player(network, network.token_for(network.host().zones().begin()->first, PlayerId{1'000'000}), link_text);
  const std::array controls = {c_field(RECKON_KIND_INPUT, "move_x"), c_field(RECKON_KIND_INPUT, "move_y"),
                               c_field(RECKON_KIND_INPUT, "yaw")};
  const reckon_field health = c_field(RECKON_KIND_PLAYER, "health");

  double drawn = 0;
  player.on_frame = [&, yaw = 0.0F]() mutable {
    yaw = wrap_degrees(yaw + 2);
    reckon_set_input(player.client, controls[0], cos_degrees(yaw) / 3);
    reckon_set_input(player.client, controls[1], sin_degrees(yaw) / 3);
    reckon_set_input(player.client, controls[2], yaw);
    reckon_send_command(player.client, static_cast<uint32_t>(arena::kFireRifle), 0, nullptr);
    reckon_entity entity{sizeof entity};
    reckon_get_self(player.client, &entity);
    for (uint32_t index = 0; reckon_get_other(player.client, index, &entity) == RECKON_OK; ++index, ++drawn) {
      double value = 0;
      reckon_read_other(player.client, index, health, &value);
    }
    for (reckon_event event{sizeof event}; reckon_next_event(player.client, &event, nullptr) == RECKON_OK;) continue;
  };
  Stopwatch::duration spent{};
  player.around_client = [&](bool starts) { spent += (starts ? -1 : 1) * Stopwatch::now().time_since_epoch(); };
  network.run_for(5s);

  drawn = 0;
  std::vector<double> frames_us;
  while (state.KeepRunning()) {
    spent = {};
    network.run_for(player.frame_time);
    state.SetIterationTime(to_seconds(spent));
    frames_us.push_back(to_seconds(spent) * 1e6);
  }
  if (player.state().status != RECKON_STATUS_PLAYING) state.SkipWithError("the client is not playing");
  std::ranges::sort(frames_us);
  state.counters["p99_us"] = frames_us[frames_us.size() * 99 / 100];
  state.counters["in_view"] = drawn / static_cast<double>(frames_us.size());
}
BENCHMARK_CAPTURE(client_frame, clean, "rtt=100ms")->Arg(50)->Arg(500)->UseManualTime()->Iterations(3600);
BENCHMARK_CAPTURE(client_frame, lossy, "rtt=200ms,jitter=20ms,loss=5%")->Arg(50)->UseManualTime()->Iterations(3600);

}  // namespace
}  // namespace reckon::testing

reckon::GameDefinition reckon::game_definition() { return testing::test_game().definition; }
