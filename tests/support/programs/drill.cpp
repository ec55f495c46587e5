#include "support/programs/drill.h"

#include <fmt/format.h>

#include <csignal>
#include <future>
#include <nlohmann/json.hpp>

#include "os/system.h"
#include "support/scene.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

/// When each checkpoint that this log speaks of was taken, given that the line was written in the present minute.
std::vector<Time> checkpoints_restored(const std::string& log) {
  std::vector<Time> taken;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const nlohmann::json entry = nlohmann::json::parse(line, nullptr, false);
    if (!entry.is_object() || entry.value("message", "") != "zone restored") continue;
    const Duration into_minute = from_seconds(std::stod(entry.value("time", "").substr(17)));
    const Duration ago = (wall_time().time_since_epoch() - into_minute) % 1min;
    const std::string detail = entry.value("detail", "");
    taken.push_back(wall_time() - ago - std::stoi(detail.substr(detail.find_first_of("0123456789"))) * 1ms);
  }
  return taken;
}

}  // namespace

class Drill::Runner final : public Behaviour {
 public:
  explicit Runner(size_t number)
      : swing_(number % 2 == 0 ? Vec3{3, 0, 0} : Vec3{2, 2, 0}),
        offset_{0, number % 2 == 0 ? 5.0F + static_cast<float>(number % 20) : 0, 0} {}

  Input think(BotSenses& bot) override {
    degrees_ += 150 * bot.world().tick_seconds;
    const Vec3 goal = bot.world().bounds.centre() + offset_ + swing_ * sin_degrees(degrees_);
    return bot.steer(clamp_length(on_ground(goal - bot.position()) * 6, 16), {});
  }

 private:
  Vec3 swing_;
  Vec3 offset_;
  float degrees_ = 0;
};

Drill::Drill(Plan plan)
    : plan_(std::move(plan)),
      fleet_({.players = plan_.bots, .grid = is_grid() ? 2 : 1, .redis = plan_.redis}),
      troupe_{.game = server_game().definition, .cipher = sodium_cipher(), .link = link(plan_.link)},
      casting_(*Casting::named(server_game(), {plan_.behaviour})),
      players_(plan_.bots + (is_grid() ? plan_.bots / 4 : 0)) {
  add_bots();
}

void Drill::add_bots() {
  std::vector<std::vector<uint8_t>> tokens;
  while (tokens.size() < players_.size()) tokens.push_back(fleet_.token_for(fmt::format("bot-{}", tokens.size())));
  for (size_t number = 0; number < tokens.size(); ++number) {
    Casting::Part part = casting_.part_for(number, troupe_.measurements);
    if (std::cmp_greater_equal(number, plan_.bots)) part = {std::make_unique<Runner>(number)};
    players_[number].open_socket();
    bots_.push_back(std::make_unique<Bot>(troupe_, number, std::move(part), number, tokens[number], players_[number],
                                          system_clock().now()));
    if (number % 10 == 9) play_for(10ms);
  }
  play_until([&] { return std::ranges::all_of(bots_, &Bot::is_in); });
}

bool Drill::play_until(const std::function<bool()>& done) {
  for (const Time end = system_clock().now() + 3min; !done(); std::this_thread::sleep_for(1ms)) {
    if (system_clock().now() > end) return false;
    for (size_t number = 0; number < bots_.size(); ++number) {
      Player& player = players_[number];
      Bot& bot = *bots_[number];
      if (system_clock().now() < player.alarm) continue;
      if (bot.wants_datagrams(system_clock().now())) {
        for (const auto& [from, bytes, arrived] : receiver_.receive(*player.socket)) bot.arrive(from, bytes, arrived);
      }
      player.alarm = bot.wake(system_clock().now());
      if (!bot.has_played()) continue;
      const int32_t score = bot.client().prediction().confirmed_state().as<arena::Player>().score;
      score_lost_ += std::max(std::exchange(player.score, score) - score, 0);
    }
  }
  return true;
}

void Drill::play_for(Duration duration) {
  const Time end = system_clock().now() + duration;
  play_until([&] { return system_clock().now() >= end; });
}

void Drill::alongside(const std::function<void()>& work) {
  std::future<void> task = std::async(std::launch::async, work);
  play_until([&] { return task.wait_for(0s) == std::future_status::ready; });
  task.get();
}

void Drill::cause_event(Process& busiest) {
  const Measurements& measured = troupe_.measurements;
  const auto all_have = [&](const uint64_t& count) { return play_until([&] { return count >= bots_.size(); }); };
  switch (plan_.event) {
    case Event::kNone:
      return play_for(2s);
    case Event::kTerminate:
      return alongside([&] { busiest.stop(SIGTERM); });
    case Event::kDrain:
      return alongside([&] { fleet_.drain(busiest); });
    case Event::kHang:
      busiest.signal(SIGSTOP);
      all_have(measured.recoveries);
      return busiest.signal(SIGCONT);
    case Event::kPortChange:
      for (Player& player : players_) player.open_socket();
      all_have(measured.moves);
      return;
    case Event::kCrossings:
      play_until([&] { return measured.zone_changes >= plan_.crossings; });
      return;
    case Event::kKill:
    case Event::kKillAmidCrossings:
      if (is_grid()) play_until([&, before = measured.zone_changes] { return measured.zone_changes > before; });
      busiest.signal(SIGKILL);
      play_until([&] { return measured.recoveries > 0; });
  }
}

Drill::Outcome Drill::run() {
  play_for(3s);
  Process* busiest = nullptr;
  alongside([&] {
    busiest = &*std::ranges::max_element(fleet_.servers, {},
                                         [](const Process& server) { return metric_of(server, "reckon_players"); });
  });
  const Time start = system_clock().now();
  troupe_.measurements = {};
  score_lost_ = 0;
  for (const auto& bot : bots_) bot->start_measuring(start);

  const Time fault = wall_time();
  cause_event(*busiest);
  play_until([&] { return std::ranges::none_of(bots_, [](const auto& bot) { return bot->client().resuming(); }); });
  play_for(1500ms);
  Outcome outcome{summarise(static_cast<int>(bots_.size()), bots_, troupe_, system_clock().now() - start), score_lost_};

  // A bot's own name comes over the reliable channel.
  const auto is_mute = [](const auto& bot) {
    return !bot->has_played() || bot->client().name_of(bot->client().entity()).empty();
  };
  play_until([&] { return std::ranges::count_if(bots_, is_mute) <= outcome.run.disconnects; });
  outcome.mute = std::ranges::count_if(bots_, is_mute);
  alongside([&] {
    // A player that is crossing is on neither server, or for a moment on both servers' last figures.
    eventually([&] {
      outcome.players = static_cast<int>(fleet_.total("reckon_players"));
      outcome.zones = static_cast<int>(fleet_.total("reckon_zones"));
      return outcome.players == outcome.run.bots && outcome.zones == (is_grid() ? 4 : 1);
    });
  });
  for (const Process& server : fleet_.servers) {
    for (const Time taken : checkpoints_restored(server.err()))
      outcome.world_lost = std::max(outcome.world_lost, fault - taken);
  }
  return outcome;
}

}  // namespace reckon::testing
