// The rules' messages, when there are more than a snapshot has room for.
#include <gtest/gtest.h>

#include <set>

#include "support/scene.h"

namespace reckon::testing {
namespace {

class Backlog : public ::testing::Test {
 protected:
  /// Each is filled with its number. Returns how many were accepted.
  int send(const TestPlayer& player, int count, size_t size = 16000) {
    int accepted = 0;
    scene_->in_zone([&](ZoneAccess& zone) {
      for (int i = 0; i < count; ++i)
        accepted += zone.send(player.client.entity(), std::vector(size, static_cast<uint8_t>(accepted))) ? 1 : 0;
    });
    return accepted;
  }
  Duration time_to_get(const TestPlayer& player, int count, Duration limit = 20s) {
    return scene_->run_until([&] { return player.count(ClientEvent::Type::kMessage) == count; }, limit);
  }
  size_t room_of(const TestPlayer& player) {
    size_t room = 0;
    scene_->in_zone([&](ZoneAccess& zone) { room = zone.send_room(player.client.entity()); });
    return room;
  }

  std::optional<Scene> scene_{std::in_place};
};

TEST_F(Backlog, FiveLargeMessagesInATickAllArrive) {
  TestPlayer& player = scene_->add({10, 10, 0});
  ASSERT_EQ(send(player, 5), 5);
  EXPECT_LT(time_to_get(player, 5), 1s);
  for (uint8_t i = 0; i < 5; ++i) EXPECT_TRUE(player.events.at(i).message == std::vector(16000, i));
  EXPECT_EQ(player.events.size(), 5);
}

TEST_F(Backlog, PastAMegabyteSendIsRefusedAndTheSessionStays) {
  TestPlayer& player = scene_->add({10, 10, 0});
  player.paused = true;
  ASSERT_EQ(send(player, 70), 65);
  scene_->run(3s);
  EXPECT_EQ(send(player, 1), 0);
  EXPECT_LT(room_of(player), 16000);
  EXPECT_EQ(scene_->stats().messages_refused, 6);
  player.paused = false;
  EXPECT_LT(time_to_get(player, 65), 20s);
  scene_->run(3s);
  EXPECT_EQ(room_of(player), ZoneAccess::kMaxBacklogBytes);
  EXPECT_EQ(player.events.size(), 65);
}

TEST_F(Backlog, RulesThatSendAllThatTheyMayInEveryTickEndNoSession) {
  TestPlayer& player = scene_->add({10, 10, 0}, "rtt=100ms,loss=2%");
  const std::vector<uint8_t> message(900);
  script().on_tick = [&](ZoneAccess& zone) {
    while (zone.send(player.client.entity(), message)) continue;
  };
  scene_->run(10s);
  EXPECT_EQ(player.client.status(), Client::Status::kPlaying);
  EXPECT_GT(player.count(ClientEvent::Type::kMessage), 800);
}

TEST_F(Backlog, AQuarterOfAMegabyteTakesUnderThreeSecondsWhileMotionFlows) {
  for (const std::string loss : {"0%", "2%"}) {
    Duration total{};
    Duration longest{};
    const int runs = loss == "0%" ? 1 : 12;
    scene_.emplace();
    TestPlayer& runner = scene_->add({5, 5, 0});
    for (int run = 0; run < runs; ++run) {
      TestPlayer& player = scene_->add({10, 10, 0}, "rtt=100ms,loss=" + loss);
      runner.run({run % 2 == 0 ? 4.0F : -4.0F, 0, 0});
      float furthest_behind_m = 0;
      player.on_frame = [&] {
        const Vec3 seen = player.sees(runner.client.entity()).value().position;
        furthest_behind_m = std::max(furthest_behind_m, distance(seen, scene_->in_zone(runner).position));
      };
      ASSERT_EQ(send(player, 16, 16384), 16);
      const Duration taken = time_to_get(player, 16);
      total += taken;
      longest = std::max(longest, taken);
      EXPECT_LT(furthest_behind_m, 1.2F);
      player.client.disconnect();
    }
    print_figure("mean seconds for 256 KiB at " + loss + " loss", to_seconds(total) / runs);
    print_figure("longest", to_seconds(longest));
    EXPECT_LT(total / runs, 3s);
  }
}

TEST_F(Backlog, DatagramsThatLeaveTogetherMayArriveInAnyOrder) {
  TestPlayer& player = scene_->add({10, 10, 0});
  player.reads_backwards = true;
  std::set<int64_t> ticks;
  player.on_frame = [&] { ticks.insert(player.client.newest_snapshot().count); };
  send(player, 16);
  EXPECT_LT(time_to_get(player, 16), 2200ms);
  EXPECT_EQ(*ticks.rbegin() - *ticks.begin() + 1, ticks.size());
  for (uint8_t i = 0; i < 16; ++i) EXPECT_TRUE(player.events.at(i).message == std::vector(16000, i));
}

TEST_F(Backlog, ACommandIsAnsweredAheadOfAMegabyte) {
  TestPlayer& player = scene_->add({10, 10, 0});
  send(player, 65);
  scene_->run(1s);
  player.on_tick = [&] { player.client.command({arena::kFireRocket}); };
  const Duration taken = scene_->run_until([&] { return player.count(ClientEvent::Type::kCommandConfirmed) > 0; });
  print_figure("ms to confirm a command behind a megabyte", to_milliseconds(taken));
  EXPECT_LT(taken, 500ms);
}

TEST_F(Backlog, OnASlowLinkItTakesItsTimeAndThePlayerStaysInTouch) {
  TestPlayer& player = scene_->add({10, 10, 0}, "rtt=100ms,rate=20kB/s");
  bool lost_touch = false;
  player.on_frame = [&] { lost_touch = lost_touch || player.client.resuming(); };
  send(player, 16);
  const Duration taken = time_to_get(player, 16, 60s);
  print_figure("seconds for 256 kB at 20 kB/s", to_seconds(taken));
  EXPECT_LT(taken, 30s);
  EXPECT_FALSE(lost_touch);
}

TEST_F(Backlog, ItStaysWithinTheConfiguredBudget) {
  scene_.emplace(SettingValues{{"snapshots.max_bytes_per_s", 20000.0}});
  TestPlayer& player = scene_->add({10, 10, 0});
  send(player, 16);
  player.bytes_received = 0;
  scene_->run(5s);
  EXPECT_NEAR(player.bytes_received, 95000, 7000);
}

TEST_F(Backlog, AChatThatRelaysAllThatThirteenMaySayEndsNoSession) {
  std::vector<TestPlayer*> players(13);
  for (TestPlayer*& player : players) player = &scene_->add({10, 10, 0}, "rtt=100ms,loss=1%");
  script().on_message = [&](ZoneAccess& zone, std::span<const uint8_t> message) {
    for (const TestPlayer* player : players) zone.send(player->client.entity(), message);
  };
  int said = 0;
  for (TestPlayer* player : players) {
    player->on_tick = [&said, player] {
      while (player->client.send_message(std::vector<uint8_t>(500))) ++said;
    };
  }
  scene_->run(8s);
  for (TestPlayer* player : players) player->on_tick = nullptr;
  scene_->run(5s);
  EXPECT_EQ(scene_->stats().messages_refused, 0);
  for (const TestPlayer* player : players) EXPECT_EQ(player->count(ClientEvent::Type::kMessage), said);
  EXPECT_GT(said, 13 * 100);
}

}  // namespace
}  // namespace reckon::testing
