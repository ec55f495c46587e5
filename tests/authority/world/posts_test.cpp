#include <gmock/gmock.h>

#include <numeric>

#include "authority/history/replay.h"
#include "support/bazaar_scene.h"
#include "support/rig.h"

namespace reckon::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr MessageType kNote{500};

/// One cell and a grid must behave alike.
class PostsOnCells : public ::testing::TestWithParam<int> {
 protected:
  PostsOnCells() {
    script().on_post = [this](ZoneAccess& zone, const Post& post) {
      EXPECT_TRUE(zone.owns(post.to));
      ran_.push_back(text_in(post.bytes));
      ran_at_ = zone.tick();
    };
    script().on_returned = [this](ZoneAccess& zone, const Post& post) {
      returned_.push_back(text_in(post.bytes) + (zone.owns(post.from) ? " to its sender" : " to nobody"));
    };
  }

  void post(EntityId from, EntityId to, const std::string& text) {
    scene_.at(from, [&](ZoneAccess& zone) { EXPECT_TRUE(zone.post({to, from, kNote, bytes_of(text)})); });
  }

  BazaarScene scene_{GetParam(), {{"world.size_m", std::array{240.0, 60.0}}, {"game.slots", 2.0}}};
  std::vector<std::string> ran_;
  std::vector<std::string> returned_;
  Tick ran_at_;
};

TEST_P(PostsOnCells, RunOnceAndInOrderWhileSenderAndAddresseeKeepCrossing) {
  TestPlayer& sender = scene_.add({55, 30, 0}, "rtt=20ms");
  TestPlayer& near = scene_.add({66, 30, 0}, "rtt=20ms");
  TestPlayer& far = scene_.add({178, 30, 0}, "rtt=20ms");
  BazaarScene::pace(sender, 60);
  BazaarScene::pace(near, 60);
  BazaarScene::pace(far, 180);
  std::map<EntityId, int> sent;
  std::map<EntityId, int> got;
  script().on_tick = [&](ZoneAccess& zone) {
    if (!zone.owns(sender.client.entity())) return;
    for (const EntityId to : {near.client.entity(), far.client.entity()})
      zone.post({to, sender.client.entity(), kNote, bytes_of(std::to_string(++sent[to]))});
  };
  script().on_post = [&](ZoneAccess&, const Post& post) {
    ASSERT_EQ(text_in(post.bytes), std::to_string(++got[post.to]));
  };
  scene_.run(30s);
  script().on_tick = nullptr;
  scene_.run(2s);
  EXPECT_EQ(got, sent);
  EXPECT_GT(sent.begin()->second, 800);
  EXPECT_EQ(sender.count(ClientEvent::Type::kMoved) > 20, GetParam() > 1);
}

TEST_P(PostsOnCells, RunAfterTheHookThatSentThem) {
  const EntityId id = scene_.add({55, 30, 0}).client.entity();
  scene_.at(id, [&](ZoneAccess& zone) {
    zone.post({id, id, kNote, bytes_of("later")});
    EXPECT_TRUE(ran_.empty());
  });
  EXPECT_THAT(ran_, ElementsAre("later"));
}

TEST_P(PostsOnCells, ComeBackIfTheAddresseeIsGoneOrNeverWas) {
  const EntityId sender = scene_.add({70, 30, 0}).client.entity();
  TestPlayer& leaver = scene_.add({200, 30, 0});
  const EntityId gone = leaver.client.entity();
  post(sender, gone, "in time");
  scene_.run(1s);
  leaver.client.disconnect();
  scene_.run(1s);
  for (const auto& [to, text] : {std::pair{gone, "left"},
                                 {EntityId{12345}, "never"},
                                 {EntityId::kNone, "none"},
                                 {EntityId{UINT32_MAX}, "no singleton"}}) {
    post(sender, to, text);
    scene_.run(1s);
  }
  scene_.at(sender, [&](ZoneAccess& zone) { zone.post({gone, EntityId{54321}, kNote, bytes_of("orphan")}); });
  scene_.run(2s);
  EXPECT_THAT(ran_, ElementsAre("in time"));
  EXPECT_THAT(returned_, ElementsAre("left to its sender", "never to its sender", "none to its sender",
                                     "no singleton to its sender", "orphan to nobody"));
  EXPECT_EQ(scene_.stats().posts_returned, 5);
}

TEST_P(PostsOnCells, OfTwoClaimsOnOneLootOneIsAnsweredAndOneReturned) {
  const EntityId left = scene_.add({58, 30, 0}).client.entity();
  const EntityId right = scene_.add({62, 30, 0}).client.entity();
  EntityId loot{};
  scene_.at(left,
            [&](ZoneAccess& zone) { loot = zone.spawn(bazaar::kLoot, State::of(bazaar::Loot{{59, 30, 0}}), {}); });
  scene_.run(200ms);
  script().on_post = [&](ZoneAccess& zone, const Post& post) {
    ran_.emplace_back("taken");
    zone.despawn(post.to);
  };
  const Tick when = scene_.network.model().rate().tick_at(scene_.network.now()) + 10;
  for (const EntityId claimant : {left, right})
    scene_.at(claimant, [&](ZoneAccess& zone) { zone.post_at(when, {loot, claimant, kNote, bytes_of("claim")}); });
  scene_.run(1s);
  EXPECT_THAT(ran_, ElementsAre("taken"));
  EXPECT_THAT(returned_, ElementsAre("claim to its sender"));
}

TEST_P(PostsOnCells, ATimerRunsInItsTickAndFollowsItsAddressee) {
  const EntityId id = scene_.add({10, 30, 0}).client.entity();
  Tick due;
  scene_.at(id, [&](ZoneAccess& zone) {
    due = zone.after(1s);
    EXPECT_EQ(due - zone.tick(), 30);
    zone.post_at(zone.after(3s), {id, id, kNote, bytes_of("second")});
    zone.post_at(due, {id, id, kNote, bytes_of("first")});
  });
  scene_.run(1500ms);
  EXPECT_EQ(ran_at_, due);
  scene_.at(id, [&](ZoneAccess& zone) { zone.teleport(id, {220, 30, 0}); });
  scene_.run(3s);
  EXPECT_THAT(ran_, ElementsAre("first", "second"));
}

TEST_P(PostsOnCells, ASingletonIsReachedAndSeenFromEverywhereAndCannotBeDoubledOrEnded) {
  TestPlayer& far = scene_.add({230, 30, 0});
  const EntityId board = singleton(bazaar::kBoard);
  script().on_post = [&](ZoneAccess& zone, const Post& post) {
    zone.edit<bazaar::Board>(post.to, [](bazaar::Board& state) { ++state.kills; });
    zone.put(post.to, bazaar::kScores, post.bytes);
    zone.despawn(post.to);
    EXPECT_EQ(zone.spawn(bazaar::kBoard, {}, {}), EntityId::kNone);
    zone.each_near({}, 1000, [&](const Entity& entity) { EXPECT_NE(entity.id, board); });
  };
  post(far.client.entity(), board, "one");
  post(far.client.entity(), board, "two");
  scene_.run(1s);
  EXPECT_EQ(far.sees(board).value().state->as<bazaar::Board>().kills, 2);
  EXPECT_EQ(text_in(far.client.part(board, bazaar::kScores)), "two");
}

TEST_P(PostsOnCells, AClientCannotSendOne) {
  TestPlayer& forger = scene_.add({55, 30, 0});
  v1::HeldPost forged;
  forged.set_to(static_cast<uint32_t>(forger.client.entity()));
  forged.set_type(100);
  for (const uint16_t type : {0, 100, 500})
    ASSERT_TRUE(forger.client.send_message(bytes_of(forged.SerializeAsString()), MessageType{type}));
  scene_.run(1s);
  EXPECT_EQ(scene_.stats().posts_run + scene_.stats().posts_returned, 0);
}

TEST_P(PostsOnCells, AThrowEndsTheSessionOfTheAddresseeAlone) {
  TestPlayer& sender = scene_.add({55, 30, 0});
  TestPlayer& victim = scene_.add({65, 30, 0});
  script().on_post = [](ZoneAccess&, const Post&) { throw std::runtime_error("bad post"); };
  scene_.at(sender, [&](ZoneAccess& zone) {
    for (const char* text : {"first", "second"})
      zone.post({victim.client.entity(), sender.client.entity(), kNote, bytes_of(text)});
  });
  scene_.run(2s);
  EXPECT_EQ(victim.client.end_code(), EndCode::kRuleFault);
  EXPECT_EQ(sender.client.status(), Client::Status::kPlaying);
  EXPECT_EQ(scene_.stats().rule_faults.of(Hook::kPost), 1);
  EXPECT_THAT(returned_, ElementsAre("second to its sender"));
}

TEST_P(PostsOnCells, MessagesReachAllATeamThoseNearbyOrOneFarAway) {
  std::vector<TestPlayer*> players;
  for (const float x : {55.0F, 65.0F, 100.0F, 230.0F}) players.push_back(&scene_.add({x, 30, 0}, "rtt=100ms,loss=5%"));
  for (const TestPlayer* player : {players[0], players[3]})
    scene_.at(*player, [&](ZoneAccess& zone) { zone.set_team(player->client.entity(), 4); });
  BazaarScene::say(*players[0], "всем");
  BazaarScene::say(*players[0], "チーム", bazaar::Chat::TEAM);
  BazaarScene::say(*players[0], "قريب", bazaar::Chat::NEARBY);
  scene_.run(2s);
  bazaar::Chat whisper;
  whisper.set_text("🤫");
  scene_.at(*players[0],
            [&](ZoneAccess& zone) { EXPECT_TRUE(zone.send(players[2]->client.entity(), bazaar::kSay, whisper)); });
  scene_.run(2s);
  EXPECT_THAT(BazaarScene::heard(*players[0]), ElementsAre("всем", "チーム", "قريب"));
  EXPECT_THAT(BazaarScene::heard(*players[1]), ElementsAre("всем", "قريب"));
  EXPECT_THAT(BazaarScene::heard(*players[2]), ElementsAre("всем", "🤫"));
  EXPECT_THAT(BazaarScene::heard(*players[3]), ElementsAre("всем", "チーム"));
}

TEST_P(PostsOnCells, OneWhoKeepsCrossingHearsEachMessageOnceAndInOrder) {
  const EntityId speaker = scene_.add({10, 30, 0}).client.entity();
  TestPlayer& listener = scene_.add({58, 30, 0}, "rtt=20ms");
  BazaarScene::pace(listener, 60);
  uint8_t count = 0;
  script().on_tick = [&](ZoneAccess& zone) {
    if (!zone.owns(speaker) || count == 250) return;
    zone.send(Recipients::all(), MessageType{1}, std::array{count});
    zone.send(listener.client.entity(), MessageType{2}, std::array{count++});
  };
  scene_.run(10s);
  std::map<MessageType, std::vector<int>> got;
  for (const ClientEvent& event : listener.events) {
    if (event.type == ClientEvent::Type::kMessage) got[event.message_type].push_back(event.message.at(0));
  }
  std::vector<int> all(250);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(got[MessageType{1}], all);
  EXPECT_EQ(got[MessageType{2}], all);
}

TEST_P(PostsOnCells, AnEffectIsPlayedWhenItsTickIsDrawnByThoseNearby) {
  std::vector<TestPlayer*> players;
  for (const float x : {55.0F, 65.0F, 100.0F}) players.push_back(&scene_.add({x, 30, 0}, "rtt=100ms,jitter=20ms"));
  Time shown;
  std::vector<Duration> lateness;
  for (TestPlayer* player : players) {
    player->on_frame = [&, player] {
      if (player->count(ClientEvent::Type::kEffect) == 0) return;
      EXPECT_EQ(text_in(player->events.back().message), "bang");
      lateness.push_back(player->client.view_time(player->now()) - shown);
      player->events.clear();
    };
  }
  scene_.at(*players[0], [&](ZoneAccess& zone) {
    shown = scene_.network.model().rate().time_of(zone.tick());
    EXPECT_TRUE(zone.show(Recipients::around({57, 30, 0}, 15), kNote, bytes_of("bang")));
    EXPECT_FALSE(zone.show(Recipients::all(), kNote, std::vector<uint8_t>(ZoneAccess::kMaxEffectBytes + 1)));
  });
  scene_.run(1s);
  ASSERT_EQ(lateness.size(), 2);
  for (const Duration late : lateness) EXPECT_TRUE(late >= 0s && late < 40ms) << late / 1ms;
}

TEST_P(PostsOnCells, AFloodOfEffectsIsThinnedAndLeavesRoomForSnapshots) {
  TestPlayer& viewer = scene_.add({55, 30, 0});
  TestPlayer& runner = scene_.add({40, 30, 0});
  script().on_tick = [&](ZoneAccess& zone) {
    for (int i = 0; i < 50; ++i) zone.show(Recipients::all(), kNote, std::vector<uint8_t>(i * 5));
  };
  runner.controls.move_x = 1;
  scene_.run(2s);
  EXPECT_GT(viewer.sees(runner.client.entity()).value().position.x, 55);
  EXPECT_GT(viewer.count(ClientEvent::Type::kEffect), 100);
  EXPECT_GT(scene_.stats().effects_dropped, 1000);
}

TEST_P(PostsOnCells, TradingReplaysToTheSameHashes) {
  script() = {};
  // Joining is all that the script does to them, since a replay has none.
  TestPlayer& giver = scene_.add({});
  TestPlayer& taker = scene_.add({});
  const auto wish = [&](TestPlayer& player, MessageType type, EntityId entity, int slot, int number = 0) {
    bazaar::Wish message;
    message.set_entity(static_cast<uint32_t>(entity));
    message.set_item(static_cast<uint64_t>(player.client.entity()) << 32 | slot);
    message.set_number(number);
    ASSERT_TRUE(player.client.send_message(detail::to_bytes(message), type));
    scene_.run(500ms);
  };
  wish(taker, bazaar::kTravel, {}, 0, 70);
  wish(giver, bazaar::kGive, taker.client.entity(), 0);
  wish(giver, bazaar::kGive, EntityId{999}, 1);
  wish(taker, bazaar::kDrop, {}, 0);
  for (int hit = 0; hit < bazaar::kFullHealth; ++hit) wish(taker, bazaar::kHit, giver.client.entity(), 0);
  BazaarScene::say(giver, "ow");
  scene_.run(2s);
  ASSERT_GE(scene_.stats().posts_run, 9);

  for (const std::string& recording : scene_.recordings) {
    const Result<ReplayOutcome> outcome = replay(scripted_bazaar(), reader_of(bytes_of(recording)));
    ASSERT_TRUE(outcome) << outcome.error().message;
    EXPECT_EQ(outcome->ending, ReplayOutcome::Ending::kCutShort);
    EXPECT_GT(outcome->ticks, 200);
  }
}

TEST_P(PostsOnCells, ManySendersWhoKeepCrossingDoNotHoldEachOtherUp) {
  for (int number = 0; number < 24; ++number)
    BazaarScene::pace(scene_.add({118, 2.0F * static_cast<float>(number), 0}, "rtt=20ms"), 120);
  std::map<EntityId, Tick> last;
  int64_t longest_wait = 0;
  script().on_tick = [&](ZoneAccess& zone) {
    zone.each(KindId::kPlayer, [&](const Entity& player) {
      zone.post({singleton(bazaar::kBoard), player.id, kNote, std::bit_cast<std::array<uint8_t, 8>>(zone.tick())});
    });
  };
  script().on_post = [&](ZoneAccess& zone, const Post& post) {
    const Tick sent{static_cast<int64_t>(BitReader(post.bytes).read_u64())};
    ASSERT_LE(std::exchange(last[post.from], sent), sent);
    longest_wait = std::max(longest_wait, zone.tick() - sent);
  };
  scene_.run(20s);
  EXPECT_EQ(last.size(), 24);
  EXPECT_LT(longest_wait, 15);
}

TEST_P(PostsOnCells, TimersOfEntitiesThatHaveEndedComeBackInTheirTick) {
  constexpr int kTimers = 20000;
  const EntityId id = scene_.add({70, 30, 0}).client.entity();
  Tick due;
  scene_.at(id, [&](ZoneAccess& zone) {
    due = zone.after(1s);
    for (int i = 0; i < kTimers; ++i) {
      const EntityId loot = zone.spawn(bazaar::kLoot, State::of(bazaar::Loot{{70, 30, 0}}), {});
      zone.post_at(due, {loot, i % 2 == 0 ? loot : id, kNote});
      zone.despawn(loot);
    }
  });
  script().on_returned = [&](ZoneAccess& zone, const Post&) { ASSERT_EQ(zone.tick(), due); };
  scene_.run(1100ms);
  EXPECT_EQ(scene_.stats().posts_returned, kTimers);
}

TEST_P(PostsOnCells, OneWhoArrivesLaterDoesNotHearWhatWasSaidNearby) {
  TestPlayer& speaker = scene_.add({220, 30, 0});
  TestPlayer& traveller = scene_.add({10, 30, 0});
  BazaarScene::say(speaker, "between us", bazaar::Chat::NEARBY);
  scene_.run(3s);
  scene_.at(traveller, [&](ZoneAccess& zone) { zone.teleport(traveller.client.entity(), {221, 30, 0}); });
  scene_.run(2s);
  BazaarScene::say(speaker, "welcome", bazaar::Chat::NEARBY);
  scene_.run(1s);
  EXPECT_THAT(BazaarScene::heard(traveller), ElementsAre("welcome"));
}

INSTANTIATE_TEST_SUITE_P(OneAndFour, PostsOnCells, ::testing::Values(1, 4));

TEST(PostLimits, ChatForACellThatIsAwayLeavesRoomForPostsAndIsDroppedInTheEnd) {
  BazaarScene scene(2);
  const EntityId id = scene.add({30, 30, 0}).client.entity();
  scene.network.host().close_zone(world_zone(0, 1), "");
  const std::vector<uint8_t> largest(ZoneAccess::kMaxMessageBytes);
  scene.at(id, [&](ZoneAccess& zone) {
    while (zone.send(Recipients::team(9), kNote, largest)) continue;
    EXPECT_TRUE(zone.post({id, id, kNote, largest}));
  });
  scene.run(31s);
  EXPECT_EQ(scene.network.host().find(world_zone(0, 0))->zone().census().posts, 0);
}

TEST(PostLimits, EachRefusesWithItsCauseAndTimersLeaveRoomForOthers) {
  BazaarScene scene;
  const EntityId id = scene.add({30, 30, 0}).client.entity();
  const std::vector<uint8_t> largest(ZoneAccess::kMaxMessageBytes);
  int accepted = 0;
  scene.at(id, [&](ZoneAccess& zone) {
    const std::vector<uint8_t> too_long(largest.size() + 1);
    EXPECT_FALSE(zone.post({id, id, kNote, too_long}));
    EXPECT_FALSE(zone.post_at(zone.after(1s), {id, id, kNote, too_long}));
    EXPECT_FALSE(zone.send(Recipients::all(), kNote, too_long));
    while (zone.post_at(zone.after(1s), {id, id, kNote, largest})) ++accepted;
    EXPECT_EQ(accepted, 512);
    while (zone.post({id, id, kNote, largest})) ++accepted;
  });
  scene.run(2s);
  EXPECT_EQ(accepted, 1024);
  EXPECT_EQ(scene.stats().posts_run, accepted);
  for (const char* cause : {"a post may take 16 KiB", "a message may take 16 KiB", "timers", "posts waiting"})
    EXPECT_THAT(scene.log, Contains(HasSubstr(cause)));
}

}  // namespace
}  // namespace reckon::testing
