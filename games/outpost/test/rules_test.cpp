#include "outpost/test/world.h"

namespace outpost {
namespace {

std::vector<reckon::SeenEntity> seen_of_kind(const TestPlayer& player, reckon::KindId kind) {
  std::vector<reckon::SeenEntity> seen = player.others();
  std::erase_if(seen, [&](const reckon::SeenEntity& each) { return each.kind != kind; });
  return seen;
}

Give battery_for(const TestPlayer& receiver) {
  Give gift;
  gift.set_player(static_cast<uint32_t>(receiver.id()));
  gift.set_item("battery");
  return gift;
}

TEST(Items, AreFoundGivenAcrossABorderAndKeptUntilTheNextVisit) {
  OutpostWorld world;
  TestPlayer& ada = world.add("red ada", world.ground(248.5F, 110));
  TestPlayer& bob = world.add("red bob", world.ground(251.5F, 110));
  world.in_cell(
      0, [&](ZoneAccess& zone) { zone.spawn(kLoot, reckon::State::of(Loot{ada.position(), Item::kBattery}), {}); });
  world.run_until([&] { return count_in_bag(ada, "battery") == 1; });

  for (int twice = 0; twice < 2; ++twice) ada.send(kGive, battery_for(bob));
  world.run_for(2s);
  EXPECT_EQ(count_in_bag(ada, "battery"), 0);
  EXPECT_EQ(count_in_bag(bob, "battery"), 1);
  EXPECT_EQ(received<Give>(bob.messages(), kGive).size(), 1);

  bob.leave();
  world.run_for(1s);
  EXPECT_EQ(count_in_bag(world.add_player("red bob"), "battery"), 1);
}

TEST(Items, OutlastAGiverAndAReceiverWhoLeaveTogether) {
  for (const float bob_x : {247.0F, 251.5F}) {
    for (auto wait = 0ms; wait <= 90ms; wait += 30ms) {
      OutpostWorld world;
      TestPlayer& ada = world.add("red ada", world.ground(248.5F, 110));
      TestPlayer& bob = world.add("red bob", world.ground(bob_x, 110));
      world.put_in_bag(ada, "battery");
      world.run_for(1s);
      ada.send(kGive, battery_for(bob));
      ada.leave();
      world.run_for(wait);
      bob.leave();
      world.run_for(2s);

      const TestPlayer& ada_again = world.add_player("red ada");
      const TestPlayer& bob_again = world.add_player("red bob");
      world.run_for(1s);
      EXPECT_EQ(count_in_bag(ada_again, "battery") + count_in_bag(bob_again, "battery"), 1)
          << bob_x << " m, " << wait.count() << " ms";
    }
  }
}

TEST(Items, OfWhichABagHasZeroCannotBeGiven) {
  OutpostWorld world;
  TestPlayer& ada = world.add("red ada", world.ground(246, 110));
  const TestPlayer& bob = world.add("red bob", world.ground(247, 110));
  world.in_zone_of(ada, [&](ZoneAccess& zone) {
    zone.edit_part<Bag>(ada.id(), kBag, [](Bag& bag) { (*bag.mutable_items())["battery"] = 0; });
  });
  ada.send(kGive, battery_for(bob));
  world.run_for(1s);
  EXPECT_EQ(count_in_bag(ada, "battery"), 0);
  EXPECT_EQ(count_in_bag(bob, "battery"), 0);
}

TEST(Chat, ReachesThoseNearOrTheWholeTeam) {
  OutpostWorld world;
  TestPlayer& speaker = world.add("red speaker", world.ground(245, 110));
  const TestPlayer& enemy = world.add("blue", world.ground(255, 110));
  const TestPlayer& mate = world.add("red mate", world.marker("base.2"));
  for (const bool to_team : {false, true}) {
    Chat chat;
    chat.set_text(to_team ? "secret" : "<b>hi</b>");
    chat.set_to_team(to_team);
    chat.set_name("somebody else");
    speaker.send(kChat, chat);
    world.run_for(2s);
  }
  for (const auto& [listener, text] : {std::pair{&enemy, "<b>hi</b>"}, {&mate, "secret"}}) {
    const std::vector<Chat> heard = received<Chat>(listener->messages(), kChat);
    ASSERT_EQ(heard.size(), 1);
    EXPECT_EQ(heard[0].text(), text);
    EXPECT_EQ(heard[0].name(), "red speaker");
  }
}

TEST(Bases, AreTakenByStandingInThemAndScoreForAllToSee) {
  OutpostWorld world;
  world.add("blue", world.marker("base.2"));
  const TestPlayer& far = world.add("red", world.ground(220, 110));
  world.run_for(20s);
  EXPECT_EQ(seen_of_kind(far, kBase).size(), 3);
  const auto score = far.sees(singleton(kScore)).value().state.as<Score>();
  EXPECT_GT(score.blue, 2);
  EXPECT_EQ(score.red, 0);
}

TEST(Bases, ACellWithNoneInPlayStillTakesPlayers) {
  OutpostWorld world({{"game.bases", 1.0}});
  EXPECT_EQ(world.add("red", world.marker("base.2")).end_reason(), std::nullopt);
}

TEST(Crates, TumbleAfterAGrenadeThroughAMoveAndComeToRest) {
  OutpostWorld world;
  const TestPlayer& onlooker = world.add("red", world.ground(220, 110));
  const Vec3 start = world.ground(235, 110) + Vec3{0, 0, Crate::kHalfWidthM};
  EntityId id{};
  world.in_cell(0, [&](ZoneAccess& zone) {
    id = zone.spawn(kCrate, reckon::State::of(Crate{start}), {});
    zone.spawn(kGrenade, reckon::State::of(Grenade{start + Vec3{-1.5F, 0, 0}, {}, 1}), {});
  });
  const auto crate = [&] { return onlooker.sees(id).value().state.as<Crate>(); };
  world.run_for(700ms);
  world.run_until([&] { return crate().position.z > start.z + 0.3F; });
  world.move_zone(0);
  world.run_for(10s);
  EXPECT_GT(crate().position.x, start.x + 3);
  EXPECT_NEAR(crate().position.z, start.z, 0.1);
  EXPECT_EQ(crate().velocity, Vec3{});
}

TEST(Guards, FindTheirWayUpstairsAndShootAtIntruders) {
  OutpostWorld world({{"game.guards", 3.0}});
  const Vec3 base = world.marker("base.0");
  std::map<EntityId, std::pair<float, float>> heights;
  for (int second = 0; second < 180; ++second) {
    world.run_for(1s);
    world.in_cell(0, [&](ZoneAccess& zone) {
      zone.each(kGuard, [&](const reckon::Entity& guard) {
        const float z = guard.state.as<Guard>().position.z;
        auto& [lowest, highest] = heights.try_emplace(guard.id, z, z).first->second;
        std::tie(lowest, highest) = std::pair(std::min(lowest, z), std::max(highest, z));
      });
    });
  }
  EXPECT_EQ(heights.size(), 3);
  for (const auto& [id, range] : heights) EXPECT_GT(range.second - range.first, 2.5);
  const TestPlayer& intruder = world.add("red", base);
  world.run_until([&] { return soldier_of(intruder).health < kFullHealth; }, 60s);
}

TEST(Skirmish, IsFoughtOverOneBaseAndEndsAtItsScore) {
  OutpostWorld world({{"queues.skirmish.game.score_limit", 3.0}});
  TestPlayer& ada = world.add("red", world.ground(220, 110));
  world.put_in_bag(ada, "scrap");
  ada.command({kSkirmish});
  world.run_until([&] { return ada.journeys() == 1; });
  world.run_for(1s);
  EXPECT_EQ(seen_of_kind(ada, kBase).size(), 1);
  EXPECT_EQ(count_in_bag(ada, "scrap"), 1);
  world.in_zone_of(ada, [&](ZoneAccess& zone) { zone.teleport(ada.id(), world.marker("base.0")); });
  world.run_until([&] { return ada.end_reason().has_value(); }, 30s);
}

}  // namespace
}  // namespace outpost
