// A game's mistakes harm the entities that it made them on, and nobody else.
#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

TEST(Misuse, EmptyRangesAndChoicesGiveAnAnswer) {
  EXPECT_EQ(Random(1).below(0), 0);
  const SettingValues none;
  SettingsReader settings(none, "game.");
  EXPECT_EQ(settings.choice("map", {}), "");
  EXPECT_EQ(settings.problem()->message, "game.map is a choice that the game gives no options for");
}

TEST(Misuse, NamesThatAClientCouldNotTellApartAreRefused) {
  const auto refusal = [](const auto& spoil) {
    Schema schema;
    make_model()->game().declare(schema);
    spoil(schema);
    return check_schema(schema).value_or(Error{}).message;
  };
  EXPECT_EQ(refusal([](Schema&) {}), "");
  EXPECT_EQ(refusal([](Schema& s) { s.command(CommandId{9}, "dash", {}); }), "command dash has the name of another");
  EXPECT_EQ(refusal([](Schema& s) { s.kinds[2].name = "rocket"; }), "kind rocket has the name of another");
  EXPECT_EQ(refusal([](Schema& s) { s.controls.fields[0].name = "yaw"; }), "field input.yaw has the name of another");
  EXPECT_TRUE(refusal([](Schema& s) { s.kinds[2].name.resize(65, 'x'); }).ends_with("has too long a name"));
}

TEST(Misuse, CallsOnWhatDoesNotExistDoNothing) {
  Scene scene;
  TestPlayer& player = scene.add({10, 10, 0});
  scene.in_zone([&](ZoneAccess& zone) {
    for (const EntityId id : {EntityId::kNone, EntityId{UINT32_MAX}}) {
      EXPECT_EQ(zone.find(id), nullptr);
      EXPECT_FALSE(zone.player(id));
      zone.set(id, {});
      zone.teleport(id, {});
      zone.despawn(id);
      zone.set_cooldown(id, CooldownGroup{0}, 1s);
      zone.send(id, {});
    }
    for (const KindId kind : {KindId::kPlayer, KindId{31}, KindId{255}}) {
      EXPECT_EQ(zone.spawn(kind, {}, EntityId::kNone), EntityId::kNone);
    }
    zone.despawn(player.client.entity());
    zone.set_cooldown(player.client.entity(), CooldownGroup{255}, 1s);
    zone.set_cooldown(player.client.entity(), CooldownGroup{0}, -1s);
    for (const float radius : {-1.0F, NAN}) zone.each_near({10, 10, 0}, radius, [](const Entity&) { ADD_FAILURE(); });
  });
  scene.run(1s);
  EXPECT_TRUE(player.client.command({arena::kFireRifle}));
}

TEST(Misuse, PlacesThatAreNotFiniteOrFarOutsideLeaveOthersPlaying) {
  for (const float wild : {NAN, INFINITY, -1e30F, 1e9F}) {
    Scene scene;
    TestPlayer& bystander = scene.add({10, 10, 0});
    TestPlayer& victim = scene.add({12, 10, 0});
    const Vec3 nowhere{wild, wild, wild};
    scene.in_zone([&](ZoneAccess& zone) {
      zone.spawn(arena::kPickup, State::of(arena::Pickup{nowhere}), EntityId::kNone);
      zone.spawn(arena::kRocket, State::of(arena::Rocket{{11, 20, 1}, nowhere}), EntityId::kNone);
      zone.teleport(victim.client.entity(), nowhere);
    });
    bystander.run({5, 0, 0});
    scene.run(2s);
    ASSERT_EQ(bystander.client.status(), Client::Status::kPlaying) << wild;
    EXPECT_NEAR(scene.in_zone(bystander).position.x, 19.5, 1) << wild;
    scene.in_zone([&](ZoneAccess& zone) { zone.teleport(victim.client.entity(), {12, 12, 0}); });
    scene.run(1s);
    ASSERT_EQ(victim.client.status(), Client::Status::kPlaying) << wild << victim.client.end_reason();
    EXPECT_NEAR(victim.drawn().x, 12, 0.1) << wild;
    EXPECT_TRUE(bystander.sees(victim.client.entity())) << wild;
  }
}

}  // namespace
}  // namespace reckon::testing
