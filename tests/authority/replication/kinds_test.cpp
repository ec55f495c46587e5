#include <gmock/gmock.h>

#include "protocol/model/description.h"
#include "support/bazaar_scene.h"

namespace reckon::testing {
namespace {

std::set<KindId> kinds_seen_by(TestPlayer& viewer) {
  std::set<KindId> kinds;
  for (const DrawnEntity& other : viewer.client.draw_others(viewer.now())) kinds.insert(other.kind);
  return kinds;
}

TEST(Kinds, EachIsSeenWithinItsOwnRadiusAcrossTheGrid) {
  BazaarScene scene(4);
  TestPlayer& near = scene.add({10, 10, 0});
  TestPlayer& middling = scene.add({95, 10, 0});
  TestPlayer& far = scene.add({235, 55, 0});
  using namespace bazaar;
  EXPECT_EQ(kinds_seen_by(near), (std::set{kTop, kBeacon, kTower, kBoard}));
  EXPECT_EQ(kinds_seen_by(middling), (std::set{kBeacon, kTower, kBoard}));
  EXPECT_EQ(kinds_seen_by(far), (std::set{kBeacon, kBoard}));
}

TEST(Kinds, OneThatIsSeenEverywhereNeverFlickersAsItOrItsViewerTravels) {
  BazaarScene scene(4);
  TestPlayer& viewer = scene.add({118, 30, 0});
  EntityId flag{};
  scene.at(viewer, [&](ZoneAccess& zone) {
    flag = zone.spawn(bazaar::kBeacon, State::of(bazaar::Landmark{{115, 30, 0}}), {});
  });
  scene.run(1s);
  BazaarScene::pace(viewer, 120);
  viewer.on_frame = [&] { ASSERT_TRUE(viewer.sees(flag) && viewer.sees(singleton(bazaar::kBoard))); };
  for (const float x : {5.0F, 235.0F, 119.0F, 61.0F, 170.0F}) {
    scene.at(flag, [&](ZoneAccess& zone) { zone.teleport(flag, {x, 50, 0}); });
    scene.run(1s);
    EXPECT_LT(distance(viewer.sees(flag).value().position, {x, 50, 0}), 0.1);
  }
}

TEST(Kinds, ASteadySpinCostsNothingAndAWobbleIsFollowedWithinTolerance) {
  BazaarScene scene;
  TestPlayer& viewer = scene.add({10, 10, 0}, "rtt=100ms,loss=2%");
  const TickRate& rate = scene.network.model().rate();
  std::map<Tick, Rotation> truth;
  bool wobbles = false;
  script().on_tick = [&](ZoneAccess& zone) {
    zone.each(bazaar::kTop, [&](const Entity& entity) {
      truth[zone.tick()] = entity.state.as<bazaar::Top>().rotation;
      const float angle = 360 * zone.world().phase(zone.tick(), 4s);
      if (wobbles)
        zone.edit<bazaar::Top>(entity.id, [&](bazaar::Top& top) { top.spin = rotated({200, 0, 50}, angle); });
    });
  };
  scene.run(1s);
  Distribution error_deg;
  viewer.on_frame = [&] {
    const Moment moment = Moment::at(viewer.client.view_time(viewer.now()), rate);
    const auto others = viewer.client.draw_others(viewer.now());
    const Rotation drawn = std::ranges::find(others, bazaar::kTop, &DrawnEntity::kind)->rotation;
    error_deg.add(drawn.degrees_to(truth.at(moment.tick).towards(truth.at(moment.tick + 1), moment.fraction)));
  };
  const uint64_t before = scene.stats().bits_by_kind.of(bazaar::kTop);
  scene.run(10s);
  EXPECT_LT(error_deg.max(), 0.5);
  EXPECT_EQ(scene.stats().bits_by_kind.of(bazaar::kTop), before);

  wobbles = true;
  scene.run(10s);
  EXPECT_LT(error_deg.max(), 5);
}

TEST(Kinds, AReferenceAndAnEnumArriveWholeAndAreNeverAddedUp) {
  BazaarScene scene(2);
  TestPlayer& viewer = scene.add({55, 30, 0});
  const EntityId subject = scene.add({65, 30, 0}).client.entity();
  const auto point = [&](ZoneAccess& zone, uint32_t target, bazaar::Stance stance) {
    zone.edit<bazaar::Player>(subject, [&](bazaar::Player& player) {
      player.target = EntityId{target};
      player.stance = stance;
    });
  };
  // Both zones write in one tick, and the mirror's differs from the old value in only one half.
  const Tick when = scene.network.model().rate().tick_at(scene.network.now()) + 5;
  script().on_tick = [&](ZoneAccess& zone) {
    if (zone.tick() != when) return;
    zone.owns(subject) ? point(zone, 0xFFFF0064, bazaar::Stance::kProne) : point(zone, 23, bazaar::Stance::kCrouching);
  };
  scene.run(1s);
  const auto seen = [&] { return viewer.sees(subject).value().state->as<bazaar::Player>(); };
  EXPECT_EQ(seen().target, EntityId{23});
  EXPECT_EQ(seen().stance, bazaar::Stance::kCrouching);

  scene.at(subject, [&](ZoneAccess& zone) { point(zone, 0xFEDCBA98, bazaar::Stance::kProne); });
  scene.run(1s);
  EXPECT_EQ(seen().target, EntityId{0xFEDCBA98});
  EXPECT_EQ(seen().stance, bazaar::Stance::kProne);
}

TEST(Rotations, ComposeTurnAndInterpolateTheShortWay) {
  const Rotation quarter = Rotation::about({0, 0, 2}, 90);
  EXPECT_LT(distance(quarter.apply({1, 0, 0}), {0, 1, 0}), 1e-5);
  EXPECT_LT(distance((Rotation::about({1, 0, 0}, 90) * quarter).apply({1, 0, 0}), {0, 0, 1}), 1e-5);
  EXPECT_NEAR(Rotation{}.spun({0, 0, 45}, 2).degrees_to(quarter), 0, 1e-3);
  const Rotation halfway = Rotation::about({0, 0, 1}, 170).towards(Rotation::about({0, 0, 1}, -170), 0.5F);
  EXPECT_NEAR(halfway.degrees_to(Rotation::about({0, 0, 1}, 180)), 0, 1e-3);
  EXPECT_EQ((Rotation{0, 0, 0, 0}.unit()), Rotation{});
}

// Such a client reads the description only up to its first list of kinds, and makes its formats for the world's radius.
TEST(Kinds, AClientOfTheFirstReleaseIsSentOnlyWhatItCanRead) {
  BazaarScene scene;
  TestPlayer& viewer = scene.add({58, 58, 0});
  Session& session = *scene.network.host().find(world_zone(0, 0))->zone().session_of(PlayerId{1});
  session.client_recovers = false;
  scene.run(1s);
  EXPECT_THAT(kinds_seen_by(viewer), ::testing::IsEmpty());

  scene.at(viewer, [&](ZoneAccess& zone) {
    zone.teleport(viewer.client.entity(), {20, 20, 0});
    zone.put(viewer.client.entity(), bazaar::kBadge, bytes_of("new"));
    zone.show(Recipients::all(), {}, {});
  });
  scene.run(1s);
  EXPECT_EQ(kinds_seen_by(viewer), (std::set{bazaar::kTop, bazaar::kBeacon, bazaar::kTower}));
  for (const Slot& slot : session.view.slots) {
    if (slot.phase == Slot::Phase::kFree) continue;
    const KindId kind = scene.network.host().find(world_zone(0, 0))->zone().publisher().place(slot.entity).kind;
    EXPECT_TRUE(kind == bazaar::kTop || slot.detail == Detail::kFine);
  }
  EXPECT_TRUE(viewer.client.part(viewer.client.entity(), bazaar::kBadge).empty());
  EXPECT_EQ(viewer.count(ClientEvent::Type::kEffect), 0);

  Description description;
  BitReader bits(scene.network.model().description());
  ASSERT_TRUE(decode(bits, description));
  for (const Kind& kind : description.kinds) {
    EXPECT_TRUE(Layout(kind).has_position());
    for (const Field& field : kind.fields) EXPECT_LE(field.audience, Audience::kZone);
  }
}

}  // namespace
}  // namespace reckon::testing
