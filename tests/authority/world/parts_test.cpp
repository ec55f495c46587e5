#include <gmock/gmock.h>

#include "support/bazaar_scene.h"

namespace reckon::testing {
namespace {

using bazaar::kBadge;
using bazaar::kBag;
using bazaar::kOrders;
using ::testing::Contains;
using ::testing::HasSubstr;

std::string part_at(const TestPlayer& viewer, const TestPlayer& holder, PartId part) {
  return text_in(viewer.client.part(holder.client.entity(), part));
}

void put(BazaarScene& scene, const TestPlayer& holder, PartId part, const std::string& text) {
  scene.at(holder, [&](ZoneAccess& zone) { ASSERT_TRUE(zone.put(holder.client.entity(), part, bytes_of(text))); });
}

TEST(Parts, ALateViewerSeesWhatAnEarlyOneDoesOnEitherSideOfABorder) {
  BazaarScene scene(2);
  TestPlayer& holder = scene.add({55, 30, 0});
  TestPlayer& early = scene.add({65, 30, 0}, "rtt=100ms,loss=5%");
  for (const char* text : {"first", "second, and longer", "third"}) put(scene, holder, kBadge, text);
  scene.run(1s);
  TestPlayer& late = scene.add({66, 30, 0}, "rtt=100ms,loss=5%");
  TestPlayer& beside = scene.add({54, 30, 0});
  for (const TestPlayer* viewer : {&holder, &early, &late, &beside})
    EXPECT_EQ(part_at(*viewer, holder, kBadge), "third");

  put(scene, holder, kBadge, "");
  scene.run(1s);
  for (const TestPlayer* viewer : {&holder, &early, &late, &beside}) EXPECT_EQ(part_at(*viewer, holder, kBadge), "");
}

TEST(Parts, ThoseForTheOwnerOrTheTeamReachNobodyElseOnTheWire) {
  BazaarScene scene(2);
  TestPlayer& holder = scene.add({55, 30, 0});
  std::vector<TestPlayer*> viewers = {&holder};
  std::vector<std::string> wires(5);
  for (const float x : {54.0F, 65.0F, 53.0F, 66.0F}) viewers.push_back(&scene.add({x, 30, 0}));
  for (size_t i = 0; i < viewers.size(); ++i) {
    viewers[i]->on_datagram = [&wires, i](Bytes bytes) { wires[i] += text_in(bytes); };
    scene.at(*viewers[i], [&](ZoneAccess& zone) { zone.set_team(viewers[i]->client.entity(), i < 3 ? 1 : 2); });
  }
  put(scene, holder, kBag, "OWNERS-SECRET");
  put(scene, holder, kOrders, "TEAMS-SECRET");
  put(scene, holder, bazaar::kReceipts, "ZONES-SECRET");
  put(scene, holder, kBadge, "NO-SECRET");
  scene.at(holder, [&](ZoneAccess& zone) {
    zone.edit<bazaar::Player>(holder.client.entity(), [](bazaar::Player& player) { player.orders = player.kills = 7; });
  });
  BazaarScene::pace(holder, 60);
  scene.run(4s);

  for (size_t i = 0; i < viewers.size(); ++i) {
    const auto was_sent = [&](const char* text) { return wires[i].find(text) != std::string::npos; };
    EXPECT_TRUE(was_sent("NO-SECRET")) << i;
    EXPECT_EQ(was_sent("TEAMS-SECRET"), i < 3) << i;
    EXPECT_EQ(was_sent("OWNERS-SECRET"), i == 0) << i;
    EXPECT_FALSE(was_sent("ZONES-SECRET")) << i;
    if (i == 0) continue;
    const auto seen = viewers[i]->sees(holder.client.entity()).value().state->as<bazaar::Player>();
    EXPECT_EQ(seen.orders, i < 3 ? 7 : 0) << i;
    EXPECT_EQ(seen.kills, 0) << i;
  }
}

TEST(Parts, OneWhoLeavesTheTeamLosesItsPartsAndFieldsInThatTick) {
  BazaarScene scene;
  TestPlayer& holder = scene.add({30, 30, 0});
  TestPlayer& turncoat = scene.add({32, 30, 0});
  const auto orders_seen = [&] {
    return turncoat.sees(holder.client.entity()).value().state->as<bazaar::Player>().orders;
  };
  ASSERT_TRUE(holder.client.send_message(bytes_of("hold"), bazaar::kSetOrders));
  scene.run(1s);
  ASSERT_EQ(part_at(turncoat, holder, kOrders), "") << "in a world, nobody starts on a team";
  scene.at(holder, [&](ZoneAccess& zone) {
    for (const TestPlayer* player : {&holder, &turncoat}) zone.set_team(player->client.entity(), 0);
  });
  scene.run(1s);
  ASSERT_EQ(part_at(turncoat, holder, kOrders), "hold");
  ASSERT_EQ(orders_seen(), 1);

  turncoat.on_datagram = [](Bytes bytes) { EXPECT_THAT(text_in(bytes), ::testing::Not(HasSubstr("AMBUSH"))); };
  turncoat.on_frame = [&] { EXPECT_LT(orders_seen(), 2); };
  scene.at(holder, [&](ZoneAccess& zone) {
    zone.set_team(turncoat.client.entity(), 5);
    zone.put(holder.client.entity(), kOrders, bytes_of("AMBUSH"));
    zone.edit<bazaar::Player>(holder.client.entity(), [](bazaar::Player& player) { player.orders = 2; });
  });
  scene.run(1s);
  EXPECT_EQ(part_at(turncoat, holder, kOrders), "");
  EXPECT_EQ(orders_seen(), 0);

  turncoat.on_datagram = nullptr;
  turncoat.on_frame = nullptr;
  scene.at(holder, [&](ZoneAccess& zone) { zone.set_team(holder.client.entity(), 5); });
  scene.run(1s);
  EXPECT_EQ(part_at(turncoat, holder, kOrders), "AMBUSH");
  EXPECT_EQ(orders_seen(), 2);
}

TEST(Parts, OfAHiddenEntityAreNotSentUntilItIsSeen) {
  BazaarScene scene;
  TestPlayer& holder = scene.add({30, 30, 0});
  TestPlayer& viewer = scene.add({32, 30, 0});
  scene.at(holder, [&](ZoneAccess& zone) {
    script().visible = [](const Entity&, const Entity&) { return false; };
    zone.put(holder.client.entity(), kBadge, bytes_of("behind a wall"));
  });
  scene.run(1s);
  EXPECT_EQ(part_at(viewer, holder, kBadge), "");
  script().visible = nullptr;
  scene.run(1s);
  EXPECT_EQ(part_at(viewer, holder, kBadge), "behind a wall");
}

TEST(Parts, NeverGoBackWhileBothHolderAndViewerCrossUnderLoss) {
  BazaarScene scene(2);
  TestPlayer& holder = scene.add({55, 30, 0}, "rtt=40ms");
  TestPlayer& viewer = scene.add({66, 30, 0}, "rtt=40ms,loss=5%");
  BazaarScene::pace(holder, 60);
  BazaarScene::pace(viewer, 60);
  int written = 0;
  script().on_tick = [&](ZoneAccess& zone) {
    if (!zone.owns(holder.client.entity())) return;
    ++written;
    zone.put(holder.client.entity(), kBadge, bytes_of(std::to_string(written) + std::string(written % 50, ' ')));
  };
  std::set<int> seen = {0};
  viewer.on_frame = [&] {
    const int value = std::stoi("0" + part_at(viewer, holder, kBadge));
    EXPECT_GE(value, *seen.rbegin());
    seen.insert(value);
  };
  scene.run(20s);
  script().on_tick = nullptr;
  scene.run(1s);
  EXPECT_GT(viewer.count(ClientEvent::Type::kMoved), 10);
  EXPECT_GT(seen.size(), 300);
  EXPECT_EQ(*seen.rbegin(), written);
}

TEST(Parts, AChangedSlotOrACrossingDoesNotSendTheBagAgain) {
  BazaarScene scene(2);
  TestPlayer& holder = scene.add({55, 30, 0});
  const EntityId id = holder.client.entity();
  ASSERT_GT(holder.client.part(id, kBag).size(), 4000);
  const auto bytes_of_parts = [&] { return scene.stats().bits_by_kind.of(KindId::kPlayer) / 8; };
  const uint64_t before = bytes_of_parts();

  scene.at(holder, [&](ZoneAccess& zone) {
    zone.edit_part<bazaar::Bag>(id, kBag, [](bazaar::Bag& bag) { bag.mutable_items(100)->set_name("Ωμέγα"); });
  });
  BazaarScene::pace(holder, 60);
  scene.run(3s);
  const bazaar::Bag bag = Message{{}, holder.client.part(id, kBag)}.as<bazaar::Bag>().value();
  ASSERT_EQ(bag.items_size(), 200);
  EXPECT_EQ(bag.items(100).name(), "Ωμέγα");
  EXPECT_GT(holder.count(ClientEvent::Type::kMoved), 2);
  EXPECT_LT(bytes_of_parts() - before, 100);
}

TEST(Parts, OneThatChangesFasterThanTheLinkSkipsValuesAndStarvesNoOther) {
  BazaarScene scene;
  TestPlayer& holder = scene.add({30, 30, 0});
  TestPlayer& other = scene.add({32, 30, 0});
  std::string last;
  script().on_tick = [&](ZoneAccess& zone) {
    last.assign(ZoneAccess::kMaxPartBytes, static_cast<char>(zone.tick().count));
    zone.put(holder.client.entity(), kBag, bytes_of(last));
  };
  scene.run(2s);
  put(scene, other, kBadge, "me too");
  scene.run(10s);
  EXPECT_EQ(part_at(holder, other, kBadge), "me too");
  script().on_tick = nullptr;
  scene.run(3s);
  EXPECT_EQ(part_at(holder, holder, kBag), last);
}

TEST(Parts, AClientForgetsThoseOfEntitiesThatAreLongOutOfView) {
  BazaarScene scene;
  TestPlayer& viewer = scene.add({30, 30, 0});
  std::vector<EntityId> ids;
  script().on_tick = [&](ZoneAccess& zone) {
    if (ids.size() >= 5) zone.despawn(ids[ids.size() - 5]);
    ids.push_back(zone.spawn(bazaar::kLoot, State::of(bazaar::Loot{{31, 30, 0}}), {}));
    zone.put(ids.back(), kBadge, bytes_of("loot"));
  };
  scene.run(20s);
  const auto held = std::ranges::count_if(ids, [&](EntityId id) { return !viewer.client.part(id, kBadge).empty(); });
  EXPECT_GT(held, 60);
  EXPECT_LT(held, 140);
}

TEST(Parts, TwoRunsOfOneTickGiveDifferentValuesDifferentVersions) {
  EXPECT_NE(Parts().next_version(Tick{9}, bytes_of("one")), Parts().next_version(Tick{9}, bytes_of("two")));
  EXPECT_EQ(Parts::tick_of(Parts().next_version(Tick{9}, {})), Tick{10});
}

TEST(Parts, AreParsedOnceForEachPut) {
  BazaarScene scene;
  const EntityId id = scene.add({30, 30, 0}).client.entity();
  const bazaar::Bag* first = nullptr;
  scene.at(id, [&](ZoneAccess& zone) { first = &zone.part<bazaar::Bag>(id, kBag); });
  scene.at(id, [&](ZoneAccess& zone) {
    EXPECT_EQ(&zone.part<bazaar::Bag>(id, kBag), first);
    zone.put(id, kBag, bytes_of("\xff is no bag"));
    EXPECT_EQ(zone.part<bazaar::Bag>(id, kBag).items_size(), 0);
    EXPECT_EQ(zone.part<bazaar::Bag>(EntityId{77}, kBag).items_size(), 0);
  });
}

TEST(Parts, AMirrorHasThemAndSaysWhoItIsButTakesNoPut) {
  BazaarScene scene(2);
  TestPlayer& here = scene.add({55, 30, 0});
  const EntityId there = scene.add({65, 30, 0}).client.entity();
  std::string name;
  scene.at(there, [&](ZoneAccess& zone) {
    zone.set_team(there, 3);
    name = zone.player(there).value().name;
  });
  scene.run(100ms);
  scene.at(here, [&](ZoneAccess& zone) {
    EXPECT_FALSE(zone.owns(there));
    EXPECT_EQ(zone.player(there).value().id, PlayerId{2});
    EXPECT_EQ(zone.player(there).value().name, name);
    EXPECT_EQ(zone.player(there).value().team, 3);
    EXPECT_EQ(zone.part<bazaar::Bag>(there, kBag).items_size(), 200);
    EXPECT_FALSE(zone.put(there, kBadge, bytes_of("mine")));
  });
  EXPECT_THAT(scene.log, Contains(HasSubstr("put() did nothing: the entity is gone, or is a mirror")));
}

TEST(Parts, EachLimitRefusesWithItsCauseAndChangesNothing) {
  BazaarScene scene;
  const EntityId id = scene.add({30, 30, 0}).client.entity();
  const std::vector<uint8_t> largest(ZoneAccess::kMaxPartBytes, 1);
  scene.at(id, [&](ZoneAccess& zone) {
    EXPECT_FALSE(zone.put(id, PartId{99}, largest));
    EXPECT_FALSE(zone.put(id, kBadge, std::vector<uint8_t>(largest.size() + 1)));
    for (const PartId part : {kBag, kBadge, kOrders}) EXPECT_TRUE(zone.put(id, part, largest));
    EXPECT_FALSE(zone.put(id, bazaar::kReceipts, largest));
    EXPECT_TRUE(zone.part(id, bazaar::kReceipts).empty());

    std::vector<EntityId> chests;
    do {
      chests.push_back(zone.spawn(bazaar::kLoot, {}, {}));
    } while (zone.put(chests.back(), kBag, largest));
    EXPECT_NEAR(chests.size(), 2048, 10);
    zone.despawn(chests.front());
    EXPECT_TRUE(zone.put(chests.back(), kBag, largest));
  });
  for (const char* cause : {"not declared", "a part may take 16 KiB", "64 KiB", "32 MiB"})
    EXPECT_THAT(scene.log, Contains(HasSubstr(cause)));
  EXPECT_EQ(scene.stats().calls_refused.of(RuleCall::kPut), 4);
}

TEST(ViewEvents, SayWhatEntersLeavesAndChangesOnceEachThroughACrossing) {
  BazaarScene scene(2);
  TestPlayer& viewer = scene.add({55, 30, 0});
  TestPlayer& other = scene.add({56, 30, 0});
  const EntityId id = other.client.entity();
  viewer.on_frame = [&] { viewer.client.draw_others(viewer.now()); };
  put(scene, other, kBadge, "one");
  scene.run(1s);
  EXPECT_EQ(viewer.count(ClientEvent::Type::kEntered), 0) << "they are off by default";

  viewer.client.options.view_events = true;
  BazaarScene::pace(viewer, 60);
  scene.run(3s);
  put(scene, other, kBadge, "two");
  scene.run(1s);
  scene.at(other, [&](ZoneAccess& zone) { zone.teleport(id, {1, 59, 0}); });
  scene.run(1s);

  using Type = ClientEvent::Type;
  std::vector<Type> types;
  for (const ClientEvent& event : viewer.events) {
    if (event.entity == id) types.push_back(event.type);
  }
  EXPECT_THAT(types, ::testing::ElementsAre(Type::kEntered, Type::kPartChanged, Type::kPartChanged, Type::kLeft));
  EXPECT_EQ(std::ranges::count(viewer.events, viewer.client.entity(), &ClientEvent::entity), 1) << "its own bag";
}

}  // namespace
}  // namespace reckon::testing
