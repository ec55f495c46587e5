// Rules that really throw, crash and hang, on four real servers and a 2 by 2 world.
#include <gmock/gmock.h>

#include <fmt/format.h>
#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "protocol/zone_id.h"
#include "support/programs/live_player.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;

std::string faulty_arena() { return std::filesystem::path(reckon({}).front()).replace_filename("faulty_arena"); }

class RealFaults : public ::testing::Test {
 protected:
  explicit RealFaults(bool redis = false)
      : fleet_({.grid = 2, .servers = 4, .redis = redis, .program = faulty_arena()}) {}

  /// Returns once it is in that cell, with a score.
  LivePlayer& add(const std::string& name, int cell) {
    const std::vector<uint8_t> token = fleet_.token_for(name);
    LivePlayer& player = players_.emplace_back(std::string(token.begin(), token.end()));
    player.say("go " + std::to_string(cell));
    EXPECT_TRUE(eventually([&] { return player.seen().score == 7 && player.seen().zone == world_zone(0, cell); }))
        << player.seen().end_reason;
    return player;
  }

  /// And waits until every zone has saved them.
  void fill_the_cells() {
    for (int cell = 0; cell < 4; ++cell) add("player-" + std::to_string(cell), cell);
    for (const Process& server : fleet_.servers) {
      const auto saved = [&] { return metric_of(server, "reckon_checkpoints_total{outcome=\"saved\"}"); };
      eventually([&, before = saved()] { return saved() >= before + 2; });
    }
  }

  void expect_playing_as_before(int first_cell) {
    for (int cell = first_cell; cell < 4; ++cell) {
      LivePlayer& player = *std::next(players_.begin(), cell);
      EXPECT_TRUE(eventually([&] {
        return admin({"players"}).find("player-" + std::to_string(cell)) != std::string::npos &&
               !player.seen().resuming;
      }));
      EXPECT_TRUE(player.seen().playing) << player.seen().end_reason;
      EXPECT_EQ(player.seen().score, 7);
    }
  }

  std::string admin(std::vector<std::string> arguments) {
    Process command(fleet_.admin(std::move(arguments)));
    EXPECT_EQ(command.wait(), 0) << command.err();
    return command.out();
  }
  nlohmann::json faults() { return nlohmann::json::parse(admin({"--json", "faults"})).at("faults"); }
  static int readiness(const Process& server) { return http(server.logged("metrics"), "/readyz").status; }
  [[nodiscard]] int64_t servers_alive() const { return std::ranges::count(fleet_.servers, 200, readiness); }
  [[nodiscard]] std::string logs() const {
    std::string all;
    for (const Process& server : fleet_.servers) all += server.err();
    return all;
  }

  void expect_to_replay(const std::string& id, const std::string& how) {
    const std::string file = scratch_.path("fault.rec");
    const std::string shown = admin({"fault", id, "--save", file});
    Process replay({faulty_arena(), "replay", file});
    if (how == "throw") {
      EXPECT_EQ(replay.wait(), 1);
      EXPECT_THAT(replay.err(), HasSubstr("the bag has no such slot"));
    } else if (how == "hang") {
      EXPECT_TRUE(eventually([&] { return replay.out().starts_with("Replaying"); }));
      EXPECT_EQ(replay.stop(SIGKILL), 128 + SIGKILL);
    } else {
      EXPECT_GT(replay.wait(), 0);
      EXPECT_THAT(replay.err(), ::testing::Not(HasSubstr(file)));
    }
    EXPECT_THAT(replay.err(), ::testing::Not(HasSubstr("heard")));
    if (how != "throw") {
      EXPECT_THAT(shown, HasSubstr("faulty::"));
    }
    Process mended(reckon({"replay", file}));
    EXPECT_EQ(mended.wait(), 0) << mended.err();
  }

  Scratch scratch_;
  RealFleet fleet_;
  std::list<LivePlayer> players_;
};

class RealFailures : public RealFaults, public ::testing::WithParamInterface<std::string> {
 protected:
  RealFailures() : RealFaults(GetParam() == "crash") {}
};

TEST_P(RealFailures, InOnMessageCostOnePlayerWhoCannotDoItAgain) {
  const bool throws = GetParam() == "throw";
  fill_the_cells();
  LivePlayer& mallory = add("mallory", 0);
  mallory.say(GetParam());
  (void)mallory.end();
  EXPECT_EQ(mallory.seen().end_code, EndCode::kRuleFault);
  expect_playing_as_before(0);
  EXPECT_EQ(servers_alive(), throws ? 4 : 3);
  EXPECT_EQ(http(fleet_.matchmaker().logged("web"), "/v1/join", R"({"player":"mallory"})").status, throws ? 200 : 403);

  EXPECT_THAT(logs(), ::testing::ContainsRegex(
                          R"("rule fault".*"zone":"0+400","tick":[0-9]+,"hook":"on_message","player":"mallory")"));
  EXPECT_THAT(logs(), ::testing::ContainsRegex(R"("warning","message":"rules".*"text":"heard go 0")"));
  EXPECT_GT(fleet_.total("reckon_game_counter_total{name=\"messages\"}"), 0);
  EXPECT_TRUE(
      eventually([&] { return fleet_.total("reckon_rule_faults_total{hook=\"on_message\"}") == (throws ? 1 : 0); }));
  ASSERT_TRUE(eventually([&] { return faults().size() == 1; }));
  expect_to_replay(faults()[0]["id"], GetParam());
}

TEST_P(RealFailures, InOnTickCostOneCellWhichOpensAgain) {
  fill_the_cells();
  players_.front().say("tick " + GetParam());
  (void)players_.front().end();
  EXPECT_EQ(players_.front().seen().end_code, EndCode::kZoneReset);
  add("newcomer", 0);
  const Time reopened = wall_time();
  expect_playing_as_before(1);
  EXPECT_EQ(servers_alive(), GetParam() == "throw" ? 4 : 2);
  const nlohmann::json listed = faults();
  ASSERT_EQ(listed.size(), GetParam() == "throw" ? 1 : 2);
  const Time faulted = TickRate(30).time_of(Tick{std::stoll(listed[0]["tick"].get<std::string>())});
  fmt::print("A newcomer was in the cell {} ms after its first fault.\n", (reopened - faulted) / 1ms);
  EXPECT_THAT(admin({"faults"}), ::testing::ContainsRegex("on_tick .* set aside"));
  expect_to_replay(listed.back()["id"], GetParam());
}

INSTANTIATE_TEST_SUITE_P(Each, RealFailures, ::testing::Values("throw", "crash", "hang", "overflow"),
                         [](const auto& how) { return how.param; });

TEST_F(RealFaults, ARolloutOfABuildThatThrowsEverywhereStopsAndLosesNothing) {
  fill_the_cells();
  const std::string other_build = scratch_.path("faulty_arena");
  std::filesystem::copy_file(faulty_arena(), other_build);
  std::ofstream(other_build, std::ios::app) << "another build";
  const Process& fresh = fleet_.add_server(other_build, {{"FAULTY_BUILD", "throws"}});
  ASSERT_TRUE(eventually([&] { return readiness(fresh) == 200; }));
  EXPECT_EQ(fleet_.servers.front().stop(SIGTERM), 0);
  EXPECT_TRUE(eventually([&] { return readiness(fresh) == 503; }));
  expect_playing_as_before(0);
  EXPECT_THAT(admin({"servers"}), HasSubstr("barred"));
  EXPECT_EQ(metric_of(fleet_.matchmaker(), "reckon_fleet_unusable_servers{cause=\"barred\"}"), 1);
  EXPECT_THAT(admin({"faults"}), ::testing::Not(HasSubstr("set aside")));
  admin({"cordon", fresh.logged("server")});
  admin({"allow-build", fresh.logged("build")});
  EXPECT_TRUE(eventually([&] { return readiness(fresh) == 200; }));
}

TEST_F(RealFaults, AnOperatorResetsACellRestoresItAndDeletesWhatIsLeft) {
  fill_the_cells();
  EXPECT_THAT(admin({"reset", "400"}), HasSubstr("kept as fault"));
  EXPECT_EQ(players_.front().end(), "The zone has been reset.");
  const std::string id = faults().at(0)["id"];
  admin({"restore", id});
  EXPECT_TRUE(eventually([&] { return logs().find("zone restored") != std::string::npos; }));
  admin({"delete-fault", id});
  EXPECT_THAT(admin({"faults"}), ::testing::Not(HasSubstr(id)));
}

TEST_F(RealFaults, AServerWithAnotherStepIsRefusedAndOneWithoutItsLevelIsNotReady) {
  Process& other = fleet_.add_server(faulty_arena(), {{"FAULTY_BUILD", "other_step"}});
  EXPECT_EQ(other.wait(), 1);
  EXPECT_THAT(other.err(), HasSubstr("its determinism hash differs: step() or act() gives player.position.x"));
  const Process& unfit = fleet_.add_server(faulty_arena(), {{"FAULTY_BUILD", "no_level"}});
  EXPECT_TRUE(
      eventually([&] { return admin({"servers"}).find("is unfit: cannot read level.glb") != std::string::npos; }));
  EXPECT_EQ(readiness(unfit), 503);
  EXPECT_THAT(unfit.err(), HasSubstr("cannot read level.glb"));
}

}  // namespace
}  // namespace reckon::testing
