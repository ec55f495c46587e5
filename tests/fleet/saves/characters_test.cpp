#include <gmock/gmock.h>

#include "placement/admin/bans.h"
#include "placement/admin/fault_controls.h"
#include "placement/leases/moving.h"
#include "placement/saves/backend_calls.h"
#include "placement/store/database_tables.h"
#include "support/cluster/realm.h"
#include "support/memory_sink.h"

namespace reckon::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Characters : public ::testing::Test {
 protected:
  static constexpr ZoneId kHome = world_zone(0, 0);

  void TearDown() override { EXPECT_THAT(cluster_.complaints, ElementsAre()); }

  /// Mails its first item away, which changes its bag.
  void part_with_one(Visitor& visitor, const std::string& to = "nobody") {
    const int before = visitor.bag().items_size();
    bazaar::Parcel parcel;
    parcel.set_to(to);
    parcel.set_item(visitor.bag().items(0).id());
    ASSERT_TRUE(visitor.send(bazaar::kMail, parcel));
    ASSERT_LT(cluster_.run_until([&] { return visitor.bag().items_size() < before; }), 10s);
  }
  std::vector<std::string> story() {
    std::vector<std::string> lines;
    for (const v1::Event& event : cluster_.events())
      lines.push_back(v1::EventKind_Name(event.kind()).substr(11) + " " + event.player() + event.value());
    return lines;
  }
  void kill_everything() {
    for (Cluster::Server& server : cluster_.servers) server.crash();
    for (Visitor& visitor : realm_.visitors) visitor.client.close();
    cluster_.restart_matchmaker(true);
    for (Cluster::Server& server : cluster_.servers) server.start();
  }

  FrailDatabase database_;
  Realm realm_{database_, 2, 1, {{"world.grid", std::array{2.0, 1.0}}}};
  Cluster& cluster_ = realm_.cluster;
};

TEST_F(Characters, AReturningPlayerHasItsPartsAndStartsInTheCellWhereItLeft) {
  for (const uint32_t metres : {50, 10}) {
    Visitor& before = realm_.enter("ada");
    before.go_to(metres);
    before.send(bazaar::kSetBadge, "not saved");
    cluster_.run(1s);
    part_with_one(before);
    const std::multiset<uint64_t> items = items_in(before.bag());
    realm_.leave(before);

    const Answer<v1::JoinResponse> seat = realm_.join(Realm::request_for("ada"));
    EXPECT_EQ(seat->zone(), tables::hex(world_zone(0, metres / 30)));
    Visitor& after = realm_.enter("ada");
    EXPECT_EQ(items_in(after.bag()), items);
    EXPECT_EQ(after.position(), (Vec3{1, 1, 0} * static_cast<float>(metres)));
    EXPECT_TRUE(after.client.part(after.client.entity(), bazaar::kBadge).empty());
    realm_.leave(after);
  }
}

TEST_F(Characters, LeavingAndRejoiningAtOnceNeverGivesAnOlderSave) {
  cluster_.control_delay = 40ms;
  for (uint32_t login = 1; login <= 200; ++login) {
    Visitor& visitor = realm_.enter("ada", login % 3 == 0 ? "isle" : "main");
    ASSERT_EQ(visitor.logins(), login) << visitor.client.end_reason();
    visitor.client.disconnect();
    cluster_.run(20ms);
    realm_.forget_ended();
  }
}

TEST_F(Characters, APlayerIsLiveInOnePlace) {
  Visitor& first = realm_.enter("ada");
  part_with_one(first);
  Visitor& second = realm_.enter("ada", "isle");
  EXPECT_EQ(first.client.end_code(), EndCode::kReplaced);
  EXPECT_EQ(second.bag().items_size(), Realm::kSlots - 1);
}

TEST_F(Characters, AnIdlePlayerIsSavedOnceAndAChangedOneAtEachInterval) {
  Visitor& ada = realm_.enter("ada");
  cluster_.run(12s);
  EXPECT_EQ(realm_.save_of("ada").version(), 1);
  part_with_one(ada);
  cluster_.run(5500ms);
  EXPECT_EQ(realm_.save_of("ada").version(), 2);
  EXPECT_EQ(items_in(realm_.saved_bag("ada")), items_in(ada.bag()));
}

TEST_F(Characters, OneThatKeepsCrossingABorderIsStillSaved) {
  Visitor& ada = realm_.enter("ada");
  cluster_.run(2s);
  part_with_one(ada);
  for (int crossing = 0; crossing < 8; ++crossing) {
    ada.go_to(crossing % 2 == 0 ? 25 : 35);
    cluster_.run(700ms);
  }
  EXPECT_EQ(realm_.saved_bag("ada").items_size(), Realm::kSlots - 1);
}

TEST_F(Characters, AllAreBackAfterEveryProcessAndTheStoreAreLost) {
  part_with_one(realm_.enter("ada"));
  cluster_.run(6s);
  kill_everything();
  const Visitor& again = realm_.enter("ada");
  EXPECT_EQ(again.bag().items_size(), Realm::kSlots - 1);
  EXPECT_EQ(again.logins(), 2);
  EXPECT_EQ(cluster_.keeper->holds_released(), 1);
}

TEST_F(Characters, AJoinSurvivesItsServerDyingAtAnyMoment) {
  uint32_t logins = 0;
  for (Duration lives = 0ms; lives <= 500ms; lives += 20ms) {
    realm_.await_standbys();
    cluster_.run(2s);
    const Answer<v1::JoinResponse> seat = realm_.join(Realm::request_for("ada"));
    Cluster::Server& owner = *cluster_.owner_of(ZoneId{std::stoull(seat->zone(), nullptr, 16)});
    Visitor& ada = realm_.connect("ada", seat->connect_token(), "rtt=100ms");
    cluster_.run(lives);
    owner.crash();
    // The longest wait is for a character that the dead server had claimed.
    cluster_.run(4s);
    ASSERT_TRUE(ada.is_in() && !ada.client.resuming()) << lives / 1ms << " ms: " << ada.client.end_reason();
    EXPECT_EQ(ada.logins(), ++logins);
    realm_.leave(ada);
    owner.start();
  }
}

TEST_F(Characters, AZoneThatGoesBackInTimeBringsNoGhostAndOverwritesNoSave) {
  Visitor& ada = realm_.enter("ada");
  realm_.await_standbys();
  cluster_.run(2s);
  const Cluster::Snapshot with_ada = cluster_.snapshot_store();
  part_with_one(ada);
  realm_.leave(ada);
  const uint64_t version = realm_.save_of("ada").version();

  for (Cluster::Server& server : cluster_.servers) server.crash();
  cluster_.restore_store(with_ada);
  for (Cluster::Server& server : cluster_.servers) server.start();
  Visitor& again = realm_.enter("ada");
  EXPECT_EQ(realm_.save_of("ada").version(), version);
  EXPECT_EQ(again.bag().items_size(), Realm::kSlots - 1);
  EXPECT_TRUE(cluster_.logged("zone restored"));
  cluster_.run(40s);
  EXPECT_EQ(realm_.saved_bag("ada").items_size(), Realm::kSlots - 1);
  EXPECT_THAT(story(), ::testing::UnorderedElementsAre("JOINED ada", "LEFT ada", "JOINED ada"));
}

TEST_F(Characters, APurchaseOutlastsAZoneThatGoesBackToBeforeIt) {
  Visitor& ada = realm_.enter("ada");
  realm_.await_standbys();
  cluster_.run(2s);
  const Cluster::Snapshot before = cluster_.snapshot_store();
  ASSERT_TRUE(realm_.grant("ada", 7, "order"));
  cluster_.run(2s);
  for (Cluster::Server& server : cluster_.servers) server.crash();
  cluster_.restore_store(before);
  for (Cluster::Server& server : cluster_.servers) server.start();
  cluster_.run_until([&] { return ada.has_ended(); }, 20s);
  EXPECT_EQ(ada.client.end_code(), EndCode::kExpired);
  EXPECT_EQ(items_in(realm_.enter("ada").bag()).count(7), 1);
}

TEST_F(Characters, AMinuteWithoutTheDatabaseDropsNobodyAndLosesNothing) {
  Visitor& ada = realm_.enter("ada");
  Visitor& bob = realm_.enter("bob");
  const std::string token = realm_.join(Realm::request_for("late"))->connect_token();
  database_.is_down = true;
  const Visitor& late = realm_.connect("late", token);
  part_with_one(bob, "ada");
  bob.client.disconnect();
  for (int second = 0; second < 60; ++second) {
    ada.go_to(second);
    ada.send(bazaar::kNote, std::to_string(second));
    if (second == 22) cluster_.owner_of(kHome)->crash();
    if (second == 25) cluster_.add_server(bazaar::server_game());
    cluster_.run(1s);
  }
  EXPECT_EQ(late.client.end_code(), EndCode::kTryAgain);
  EXPECT_FALSE(realm_.join(Realm::request_for("cy")));
  database_.is_down = false;
  cluster_.run(2s);

  EXPECT_TRUE(ada.is_in());
  EXPECT_EQ(ada.bag().items_size(), Realm::kSlots + 1);
  EXPECT_EQ(realm_.saved_bag("bob").items_size(), Realm::kSlots - 1);
  EXPECT_FALSE(realm_.save_of("bob").live());
  for (int second = 0; second < 60; ++second)
    EXPECT_EQ(std::ranges::count(story(), "EMITTED " + std::to_string(second)), 1);
}

TEST_F(Characters, APostArrivesOnceWhetherThePlayerIsThereOrNot) {
  EXPECT_FALSE(realm_.grant("ada", 7, "order 1")->already_posted());
  EXPECT_TRUE(realm_.grant("ada", 7, "order 1")->already_posted());
  EXPECT_EQ(realm_.grant("ada", 8, "order 1").error().code, Refusal::Code::kConflict);
  Visitor& ada = realm_.enter("ada");
  for (uint64_t item = 100; item < 200; ++item) ASSERT_TRUE(realm_.grant("ada", item, std::to_string(item)));
  realm_.await_standbys();
  cluster_.run_until([&] { return items_in(ada.bag()).contains(100); });
  cluster_.owner_of(ada.client.zone())->crash();
  database_.loses_an_answer = true;
  cluster_.run(3s);
  EXPECT_EQ(ada.bag().items_size(), Realm::kSlots + 101);
  realm_.leave(ada);
  EXPECT_TRUE(realm_.grant("ada", 7, "order 1")->already_posted());
  const Visitor& again = realm_.enter("ada");
  cluster_.run(1s);
  EXPECT_EQ(again.bag().items_size(), Realm::kSlots + 101);
  EXPECT_THAT(database_.count({tables::kWaitingPosts, tables::kSummonses}, cluster_.now()), ElementsAre(0, 0));
}

TEST_F(Characters, EventsKeepTheirOrderThroughAMoveACrashAndALostAnswer) {
  v1::JoinRequest request = Realm::request_for("ada", "isle");
  request.set_data("gold member");
  Visitor& ada = realm_.enter(request);
  std::vector<std::string> expected = {"EMITTED gold member", "JOINED ada"};
  for (int note = 0; note < 60; ++note) {
    ASSERT_TRUE(note != 10 ||
                request_move(*cluster_.replica, static_cast<uint64_t>(ada.client.zone()), "", cluster_.now()));
    if (note == 40) cluster_.owner_of(ada.client.zone())->crash();
    database_.loses_an_answer = note % 7 == 0;
    ASSERT_TRUE(ada.send(bazaar::kNote, std::to_string(note)));
    expected.push_back("EMITTED " + std::to_string(note));
    cluster_.run(100ms);
  }
  realm_.leave(ada);
  expected.emplace_back("LEFT ada");
  EXPECT_EQ(story(), expected);
  EXPECT_EQ(cluster_.events().back().end_code(), static_cast<uint32_t>(EndCode::kLeft));
}

TEST_F(Characters, ABackendCannotWriteALiveOneAndCanWriteOneThatWasLost) {
  realm_.enter("ada");
  cluster_.run(2s);
  v1::PutSaveRequest change;
  change.set_player("ada");
  change.set_version(realm_.save_of("ada").version());
  change.add_parts()->set_name("bag");
  const auto put = [&] { return put_save(*cluster_.replica, change, cluster_.now()); };
  EXPECT_THAT(put().error().message, HasSubstr("it is live"));
  cluster_.run(12s);
  EXPECT_TRUE(realm_.visitors.front().is_in());

  kill_everything();
  EXPECT_LT(cluster_.run_until([&] { return static_cast<bool>(put()); }, 20s), 20s);
  EXPECT_EQ(realm_.enter("ada").bag().items_size(), 0);
}

TEST_F(Characters, AHoldThatWasLoadedForNobodyIsGivenBack) {
  Visitor& ada = realm_.connect("ada", realm_.join(Realm::request_for("ada"))->connect_token());
  cluster_.control_delay = 400ms;
  ASSERT_LT(cluster_.run_until([&] { return realm_.save_of("ada").live(); }), 10s);
  ada.client.close();
  cluster_.run(5s);
  EXPECT_FALSE(realm_.save_of("ada").live());
}

TEST_F(Characters, ThePlayersOfAZoneThatIsSetAsideAreSaved) {
  Visitor& ada = realm_.enter("ada");
  cluster_.run(1500ms);
  part_with_one(ada);
  cluster_.run(700ms);
  ASSERT_EQ(realm_.saved_bag("ada").items_size(), Realm::kSlots);
  v1::ResetZoneRequest request;
  request.set_zone(tables::hex(ada.client.zone()));
  ASSERT_TRUE(reset_zone(*cluster_.replica, request, "op", cluster_.now()));
  cluster_.run(500ms);
  EXPECT_EQ(realm_.saved_bag("ada").items_size(), Realm::kSlots - 1);
  EXPECT_LT(cluster_.run_until([&] { return !realm_.save_of("ada").live(); }), 6s);
  EXPECT_THAT(story(), ElementsAre("JOINED ada", "LEFT ada"));
  EXPECT_EQ(realm_.enter("nobody").logins(), 1);
  cluster_.run(1s);
  EXPECT_EQ(realm_.visitors.back().bag().items_size(), Realm::kSlots + 1);
}

TEST_F(Characters, OneThatHasJustCrossedOutOfAZoneThatIsSetAsidePlaysOn) {
  Visitor& ada = realm_.enter("ada");
  ada.go_to(10);
  cluster_.run(7s);
  const Cluster::Snapshot at_home = cluster_.snapshot_store();
  ada.go_to(50);
  cluster_.run(700ms);
  ASSERT_NE(ada.client.zone(), kHome);
  cluster_.restore_store(at_home);
  v1::ResetZoneRequest request;
  request.set_zone(tables::hex(kHome));
  ASSERT_TRUE(reset_zone(*cluster_.replica, request, "op", cluster_.now()));
  part_with_one(ada);
  cluster_.run(15s);
  EXPECT_FALSE(ada.has_ended()) << ada.client.end_reason();
  EXPECT_EQ(realm_.saved_bag("ada").items_size(), Realm::kSlots - 1);
  EXPECT_THAT(story(), ElementsAre("JOINED ada"));
}

TEST_F(Characters, OneThatHasGoneBackInTimeOverwritesNothingHoweverOftenItSaves) {
  Visitor& ada = realm_.enter("ada");
  realm_.await_standbys();
  cluster_.run(2s);
  const Cluster::Snapshot before = cluster_.snapshot_store();
  part_with_one(ada);
  cluster_.run(6s);
  const std::multiset<uint64_t> saved = items_in(realm_.saved_bag("ada"));
  ASSERT_EQ(saved.size(), Realm::kSlots - 1);
  database_.is_down = true;
  for (Cluster::Server& server : cluster_.servers) server.crash();
  cluster_.restore_store(before);
  for (Cluster::Server& server : cluster_.servers) server.start();
  cluster_.run(30s);
  database_.is_down = false;
  cluster_.run(5s);
  EXPECT_EQ(items_in(realm_.saved_bag("ada")), saved);
}

TEST_F(Characters, ZonesThatLoadSaveAndSendThemAwayReplayToTheSameState) {
  std::list<std::vector<uint8_t>> recordings;
  cluster_.record = [&](const v1::Lease&) { return std::make_unique<MemorySink>(recordings.emplace_back()); };
  kill_everything();
  for (int visit = 0; visit < 2; ++visit) {
    Visitor& ada = realm_.enter("ada", "main");
    ASSERT_TRUE(realm_.grant("ada", 100 + visit, std::to_string(visit)));
    part_with_one(ada, "ada");
    ada.set_out("nowhere");
    cluster_.run(6s);
    ada.set_out("isle");
    ASSERT_LT(cluster_.run_until([&] { return ada.journeys == 1 && ada.is_in(); }), 10s);
    realm_.leave(ada);
  }
  for (Cluster::Server& server : cluster_.servers) server.crash();
  EXPECT_GE(recordings.size(), 3);
  for (const std::vector<uint8_t>& recording : recordings) {
    const Result<ReplayOutcome> outcome = replay_of(recording, bazaar::server_game());
    EXPECT_THAT(outcome->ending, ::testing::AnyOf(ReplayOutcome::Ending::kComplete, ReplayOutcome::Ending::kCutShort));
    EXPECT_GT(outcome->ticks, 0);
  }
}

TEST_F(Characters, WithNoDatabaseAnEmptiedStoreGetsBackThoseWhoArePlaying) {
  cluster_.database = nullptr;
  cluster_.restart_matchmaker(false);
  Visitor& ada = realm_.enter("ada");
  ASSERT_TRUE(realm_.grant("ada", 100, "before"));
  cluster_.run(7s);
  cluster_.restart_matchmaker(true);
  cluster_.run(3s);
  part_with_one(ada);
  cluster_.run(7s);
  ASSERT_TRUE(realm_.grant("ada", 101, "after"));
  cluster_.run(2s);
  ASSERT_FALSE(ada.has_ended()) << ada.client.end_reason();
  const std::multiset<uint64_t> items = items_in(ada.bag());
  EXPECT_THAT(items, ::testing::IsSupersetOf({100, 101}));
  realm_.leave(ada);
  EXPECT_EQ(items_in(realm_.enter("ada").bag()), items);
}

TEST(LastServer, SavesItsPlayersAsItStops) {
  FrailDatabase database;
  Realm realm(database, 1);
  Visitor& ada = realm.enter("ada");
  realm.cluster.run(2s);
  ada.go_to(17);
  realm.cluster.run(200ms);
  realm.cluster.servers.front().node->terminate(100ms);
  realm.cluster.run(200ms);
  EXPECT_EQ(realm.save_of("ada").places(0).x(), 17);
  realm.cluster.servers.front().start();
  realm.cluster.run(8s);
  EXPECT_TRUE(ada.is_in()) << ada.client.end_reason();
}

class TwoFleets : public ::testing::Test {
 protected:
  /// Its next version saves the badge too.
  struct Later : bazaar::Game {
    using Game::Game;
    void declare(Schema& schema) const override {
      Game::declare(schema);
      std::ranges::find(schema.parts, bazaar::kBadge, &PartType::id)->is_saved = true;
    }
  };
  static const ServerGame& later_game() {
    static const ServerGame game{define_game<Later>("bazaar", 2), bazaar::server_game().create_rules};
    return game;
  }

  TwoFleets() {
    later_.cluster.on_step = [this, own = later_.cluster.on_step] {
      own();
      earlier_.cluster.run(5ms);
    };
  }

  FrailDatabase database_;
  Realm earlier_{database_, 2, 1};
  Realm later_{database_, 2, 2, {}, later_game()};
};

TEST_F(TwoFleets, APlayerIsLiveInOneAtATimeAndKeepsWhatEitherSaves) {
  Visitor& first = later_.enter("ada");
  first.send(bazaar::kSetBadge, "veteran");
  later_.cluster.run(200ms);
  Visitor& second = earlier_.connect("ada", earlier_.join(Realm::request_for("ada"))->connect_token());
  later_.cluster.run_until([&] { return second.is_in(); });
  EXPECT_EQ(first.client.end_code(), EndCode::kReplaced);
  EXPECT_EQ(second.logins(), 2);

  Visitor& third = later_.enter("ada");
  EXPECT_EQ(second.client.end_code(), EndCode::kReplaced);
  EXPECT_EQ(third.logins(), 3);
  EXPECT_TRUE(std::ranges::equal(third.client.part(third.client.entity(), bazaar::kBadge), bytes_of("veteran")));
  EXPECT_EQ(earlier_.cluster.keeper->holds_released() + later_.cluster.keeper->holds_released(), 0);
}

TEST_F(TwoFleets, OneThatHasGoneSilentIsFencedAndWritesNothingWhenItIsBack) {
  Visitor& first = earlier_.connect("ada", earlier_.join(Realm::request_for("ada"))->connect_token());
  later_.cluster.run(3s);
  earlier_.cluster.matchmaker_is_down = true;
  first.go_to(33);
  Visitor& second = later_.enter("ada");
  EXPECT_EQ(second.logins(), 2);
  second.go_to(11);
  later_.cluster.run(200ms);
  later_.leave(second);
  earlier_.cluster.matchmaker_is_down = false;
  later_.cluster.run(2s);
  EXPECT_EQ(first.client.end_code(), EndCode::kExpired);
  EXPECT_EQ(later_.save_of("ada").places(0).x(), 11);
}

TEST_F(TwoFleets, ABanInOneEndsTheSessionInTheOther) {
  const Visitor& ada = later_.enter("ada");
  v1::BanRequest request;
  request.set_player("ada");
  ASSERT_TRUE(ban(*earlier_.cluster.replica, request, "op", earlier_.cluster.now()));
  later_.cluster.run(1s);
  EXPECT_TRUE(ada.has_ended());
  EXPECT_EQ(later_.join(Realm::request_for("ada")).error().code, Refusal::Code::kBanned);
}

}  // namespace
}  // namespace reckon::testing
