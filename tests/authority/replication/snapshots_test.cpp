#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

const SettingValues kWide = {{"world.size_m", std::array{600.0, 600.0}}};

int health_seen(TestPlayer& viewer, EntityId id) { return viewer.sees(id).value().state->as<arena::Player>().health; }

void set_health(Scene& scene, EntityId id, int health) {
  scene.in_zone([=](ZoneAccess& zone) { zone.edit<arena::Player>(id, [=](arena::Player& p) { p.health = health; }); });
}

void teleport(Scene& scene, EntityId id, Vec3 position) {
  scene.in_zone([=](ZoneAccess& zone) { zone.teleport(id, position); });
}

TEST(Snapshots, AnEntityThatStoodStillWhileEveryCounterWrappedIsSeenToMove) {
  Scene scene;
  TestPlayer& viewer = scene.add({10, 10, 0});
  TestPlayer& statue = scene.add({20, 10, 0});
  viewer.frame_time = statue.frame_time = 33ms;
  // It joins just before the 16 bits on the wire wrap.
  scene.run(scene.network.model().rate().period() * (65536 - scene.simulation().tick().count % 65536 - 8));
  TestPlayer& latecomer = scene.add({10, 20, 0});
  latecomer.frame_time = 33ms;
  scene.run(scene.network.model().rate().period() * 70000);

  statue.run({0, 5, 0});
  scene.run(1s);
  statue.run({});
  set_health(scene, statue.client.entity(), 40);
  scene.run(1s);
  for (TestPlayer* each : {&viewer, &latecomer}) {
    EXPECT_LT(distance(each->sees(statue.client.entity())->position, scene.in_zone(statue).position), 0.06);
    EXPECT_EQ(health_seen(*each, statue.client.entity()), 40);
  }
  EXPECT_GT(scene.in_zone(statue).position.y, 14);
  EXPECT_EQ(statue.client.corrections().count, 0);
}

TEST(Snapshots, OneThatLeavesLosesHealthAndReturnsUnderLossLooksAsItDoesToAFreshClient) {
  Scene scene(kWide);
  TestPlayer& viewer = scene.add({100, 100, 0}, "rtt=150ms,loss=25%,reorder=5%");
  const EntityId id = scene.add({110, 100, 0}).client.entity();
  Random random(1);
  for (int round = 1; round < 60; ++round) {
    teleport(scene, id, {300, 300, 0});
    scene.run(20ms * static_cast<int64_t>(random.below(40)));
    set_health(scene, id, round);
    teleport(scene, id, {110, 100 + static_cast<float>(round) / 4, 0});
    scene.run(1500ms);
    ASSERT_EQ(viewer.client.place_others(viewer.now()).size(), 1) << round;
    ASSERT_EQ(health_seen(viewer, id), round);
    ASSERT_EQ(viewer.sees(id)->position, scene.state_of(id).position) << round;
  }
  EXPECT_EQ(health_seen(scene.add({105, 100, 0}), id), 59);
}

TEST(Snapshots, AMotionlessPlayerThatLeavesInLostPacketsLeavesNoGhost) {
  Scene scene;
  TestPlayer& viewer = scene.add({10, 10, 0});
  TestPlayer& leaver = scene.add({20, 10, 0});
  const EntityId id = leaver.client.entity();
  ASSERT_TRUE(viewer.sees(id));
  leaver.client.disconnect();
  viewer.lose_down = 20;
  scene.run_until([&] { return viewer.lose_down == 0; });
  ASSERT_EQ(scene.simulation().player_count(), 1);
  ASSERT_EQ(viewer.client.players_in_view(), 1);
  scene.run(600ms);
  EXPECT_FALSE(viewer.sees(id));
  EXPECT_EQ(viewer.client.players_in_view(), 0);
}

TEST(Snapshots, UnderTenPercentLossNoGhostAndNoStaleFieldLastsHalfASecond) {
  Scene scene(kWide);
  TestPlayer& viewer = scene.add({100, 100, 0}, "rtt=100ms,loss=10%");
  struct Truth {
    bool exists = true;
    bool available = true;
    Time since;
  };
  std::map<EntityId, Truth> truths;
  Duration stalest{};
  viewer.on_frame = [&] {
    std::map<EntityId, bool> drawn;
    for (const DrawnEntity& each : viewer.client.draw_others(viewer.now()))
      drawn[each.id] = each.state->as<arena::Pickup>().available;
    for (const auto& [id, truth] : truths) {
      const bool right = drawn.contains(id) == truth.exists && (!truth.exists || drawn[id] == truth.available);
      if (!right) stalest = std::max(stalest, scene.network.now() - truth.since);
    }
  };
  Random random(1);
  for (int change = 0; change < 6000; ++change) {
    scene.in_zone([&](ZoneAccess& zone) {
      const Time now = scene.network.now();
      std::erase_if(truths, [&](const auto& entry) { return !entry.second.exists && now - entry.second.since > 2s; });
      if (truths.size() < 60) {
        const Vec3 place = random.point_in({{110, 80, 0}, {130, 120, 0}});
        truths[zone.spawn(arena::kPickup, State::of(arena::Pickup{place}), {})].since = now;
      }
      auto& [id, truth] = *std::next(truths.begin(), static_cast<ptrdiff_t>(random.below(truths.size())));
      if (!truth.exists || now - truth.since < 1s) return;
      truth = {random.chance(0.7), !truth.available, now};
      zone.edit<arena::Pickup>(
          id, [&](arena::Pickup& p) { p = {p.position, truth.available, truth.available ? 0 : 1e6F}; });
      if (!truth.exists) zone.despawn(id);
    });
  }
  print_figure("longest ghost or stale field at 10% loss, ms", to_milliseconds(stalest));
  EXPECT_GT(stalest, 50ms);
  EXPECT_LT(stalest, 500ms);
}

TEST(Snapshots, AStopOrATeleportThatIsLostReachesAnIdleViewerWithinHalfASecond) {
  Scene scene(kWide);
  TestPlayer& viewer = scene.add({100, 100, 0});
  TestPlayer& runner = scene.add({130, 100, 0});
  const EntityId id = runner.client.entity();
  const auto time_to_agree = [&] {
    scene.run(200ms);
    return 200ms + scene.run_until([&] {
      return distance(viewer.client.place_others(viewer.now())[0].position, scene.in_zone(runner).position) < 0.15F;
    });
  };
  for (int round = 0; round < 12; ++round) {
    runner.run({0, 6, 0});
    scene.run(1s + round * 90ms);
    runner.run({});
    scene.run(60ms);
    viewer.lose_down = 5;
    EXPECT_LE(time_to_agree(), 500ms) << round;
    viewer.lose_down = 1;
    teleport(scene, id, {130, 100, 0});
    EXPECT_LE(time_to_agree(), 300ms) << round;
  }
}

TEST(Snapshots, InterestHasHysteresisAndFollowsATeleportAtOnce) {
  Scene scene(kWide);
  TestPlayer& viewer = scene.add({100, 100, 0});
  const EntityId id = scene.add({151, 100, 0}).client.entity();
  for (const auto& [x, seen] : {std::pair{151.0F, false}, {149.0F, true}, {151.0F, true}, {154.0F, false}}) {
    teleport(scene, id, {x, 100, 0});
    scene.run(500ms);
    EXPECT_EQ(viewer.sees(id).has_value(), seen) << x;
  }
  teleport(scene, viewer.client.entity(), {160, 100, 0});
  EXPECT_LE(scene.run_until([&] { return viewer.client.players_in_view() == 1; }), 70ms);
}

TEST(Snapshots, AnEntityThatTeleportsByTheWrapIsNeverDrawnWhereItWouldAlias) {
  Scene scene(kWide);
  TestPlayer& viewer = scene.add({100, 100, 0});
  const EntityId id = scene.add({110, 100, 0}).client.entity();
  viewer.on_frame = [&] {
    const auto drawn = viewer.sees(id);
    ASSERT_TRUE(!drawn || drawn->position == (Vec3{110, 100, 0}));
  };
  teleport(scene, id, {110 + 128, 105, 0});
  scene.run(1s);
  EXPECT_FALSE(viewer.sees(id));
}

TEST(Snapshots, WhatTheGameHidesIsNeverSent) {
  Scene scene;
  script().visible = [](const Entity&, const Entity& entity) { return entity.state.as<arena::Player>().health > 50; };
  TestPlayer& viewer = scene.add({10, 10, 0});
  TestPlayer& sneak = scene.add({20, 10, 0});
  ASSERT_TRUE(viewer.sees(sneak.client.entity()));
  viewer.on_frame = [&] {
    ASSERT_TRUE(!viewer.sees(sneak.client.entity()) || health_seen(viewer, sneak.client.entity()) == 100);
  };
  set_health(scene, sneak.client.entity(), 30);
  sneak.run({0, 5, 0});
  scene.run(2s);
  EXPECT_EQ(viewer.client.players_in_view(), 0);

  viewer.on_frame = nullptr;
  set_health(scene, sneak.client.entity(), 80);
  scene.run(500ms);
  EXPECT_EQ(health_seen(viewer, sneak.client.entity()), 80);
}

TEST(Snapshots, OwnerFieldsReachOnlyTheOwnerAndZoneFieldsNobody) {
  Scene scene;
  TestPlayer& viewer = scene.add({10, 10, 0});
  TestPlayer& owner = scene.add({20, 10, 0});
  EntityId pet{};
  scene.in_zone([&](ZoneAccess& zone) {
    zone.edit<arena::Player>(owner.client.entity(), [](arena::Player& p) { p.hits = 7, p.shots = 9, p.score = 3; });
    pet = zone.spawn(kPet, State::of(Pet{{15, 15, 0}, 5}), owner.client.entity());
  });
  scene.run(1s);
  const auto seen = viewer.sees(owner.client.entity())->state->as<arena::Player>();
  EXPECT_EQ(std::tuple(seen.score, seen.hits, seen.shots), std::tuple(3, 0, 0));
  EXPECT_EQ(std::tuple(owner.predicted().score, owner.predicted().hits, owner.predicted().shots), std::tuple(3, 7, 0));
  EXPECT_EQ(owner.sees(pet)->state->as<Pet>().hunger, 5);
  scene.in_zone([&](ZoneAccess& zone) { zone.edit<Pet>(pet, [](Pet& it) { it.hunger = 6; }); });
  scene.run(500ms);
  EXPECT_EQ(owner.sees(pet)->state->as<Pet>().hunger, 6);
  EXPECT_EQ(viewer.sees(pet)->state->as<Pet>().hunger, 0);
}

TEST(Snapshots, InACrowdEachGetsOneDatagramATickAndNobodyStarves) {
  const auto lab = experiment({{"world.size_m", std::array{30.0, 30.0}}}, 500, {"wander", "strafe"}, "rtt=100ms");
  lab->network().run_for(2s);
  const RunResult result = lab->measure(2s);
  EXPECT_NEAR(result.per_bot_second(result.measured.down_packets), 30, 0.3);
  EXPECT_LE(result.per_bot_second(result.measured.down_bytes), 30 * 1200);
  EXPECT_EQ(result.measured.in_view.mean(), 499);
  EXPECT_LE(lab->network().host().stats().longest_record_wait, 0.2);
}

/// Pets that all change direction on every tick: more than any snapshot can hold.
void stir(Scene& scene, Duration duration, std::vector<EntityId>& pets) {
  Random random(1);
  for (const Time end = scene.network.now() + duration; scene.network.now() < end;) {
    scene.in_zone([&](ZoneAccess& zone) {
      while (pets.size() < 400) pets.push_back(zone.spawn(kPet, State::of(Pet{}), {}));
      for (const EntityId id : pets)
        zone.edit<Pet>(id, [&](Pet& pet) { pet.position = random.point_in({{}, {30, 30, 0}}); });
    });
  }
}

TEST(Budget, TheConfiguredLimitHolds) {
  Scene scene({{"snapshots.max_bytes_per_s", 6000.0}});
  TestPlayer& player = scene.add({10, 10, 0});
  std::vector<EntityId> pets;
  player.bytes_received = 0;
  stir(scene, 10s, pets);
  EXPECT_NEAR(player.bytes_received, 60000, 2000);
  EXPECT_EQ(player.client.place_others(player.now()).size(), 400);
}

TEST(Budget, AClientOnANarrowLinkIsSentLessKeepsControlAndRecovers) {
  Scene scene;
  TestPlayer& narrow = scene.add({10, 10, 0}, "rtt=60ms,rate=8kB/s");
  TestPlayer& wide = scene.add({12, 10, 0}, "rtt=60ms,loss=10%");
  std::vector<EntityId> pets;
  stir(scene, 10s, pets);
  Distribution rtt_ms;
  narrow.on_frame = [&] { rtt_ms.add(to_milliseconds(narrow.client.link().rtt)); };
  narrow.bytes_received = wide.bytes_received = 0;
  stir(scene, 20s, pets);
  EXPECT_EQ(scene.network.host().zones().at(scene.zone)->zone().census().throttled, 1);
  EXPECT_GT(narrow.bytes_received / 20, 5000) << "most of the link is used";
  EXPECT_LT(rtt_ms.mean(), 220) << "unchecked, the link's queue would add 500 ms";
  EXPECT_LT(narrow.client.link().loss_down, 0.05);
  EXPECT_GT(wide.bytes_received / 20, 0.85 * 30 * 1200) << "random loss is not taken for a full link";
  EXPECT_LE(wide.largest_datagram, 1200);

  narrow.link_config.bytes_per_s = 0;
  stir(scene, 20s, pets);
  narrow.bytes_received = wide.bytes_received = 0;
  stir(scene, 5s, pets);
  EXPECT_GE(narrow.bytes_received, wide.bytes_received);
  EXPECT_EQ(scene.network.host().zones().at(scene.zone)->zone().census().throttled, 0);
}

}  // namespace
}  // namespace reckon::testing
