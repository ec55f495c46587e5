// A failure of the rules hurts the player, then the zone, and never the fleet.
#include "fleet/faults/faulty_fleet.h"
#include "placement/api_values.h"
#include "placement/matches/results.h"
#include "placement/seats/player_name.h"
#include "placement/store/queue_tables.h"
#include "reckon/v1/admin.pb.h"

namespace reckon::testing {
namespace {

using Failing = HookFailure::Kind;

class PlayerHooks : public FaultyFleet, public ::testing::WithParamInterface<Hook> {};

TEST_P(PlayerHooks, AThrowEndsOnlyThatPlayersSessionAndReplays) {
  const Hook failing = GetParam();
  ClusterPlayer& neighbour = cluster_.add(Vec3{17, 15, 0});
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view name) {
    if (hook == failing && name == "ann") fail(Failing::kThrow);
  };
  ClusterPlayer& ann = cluster_.connect("ann", cluster_.token_for("ann", kBadCell));
  ann.on_tick = [&] { ann.client.command({arena::kDash}); };
  cluster_.run(2s);
  if (failing == Hook::kLeave) ann.client.disconnect();
  cluster_.run(2s);

  EXPECT_EQ(ann.client.end_code(), failing == Hook::kLeave ? EndCode::kLeft : EndCode::kRuleFault);
  EXPECT_THAT(cluster_.homes_of(ann), ::testing::IsEmpty());
  for (int number = 0; number < 4; ++number) expect_playing_as_before(player(number));
  EXPECT_EQ(neighbour.recoveries, 0);
  EXPECT_EQ(cluster_.owner_of(kBadCell)->node->host().stats().rule_faults.of(failing), 1);
  ASSERT_EQ(faults().size(), 1);
  EXPECT_EQ(faults()[0].player(), "ann");
  EXPECT_EQ(faults()[0].message(), "oops");
  EXPECT_EQ(faults()[0].outcome(), v1::FAULT_OUTCOME_PLAYER_REMOVED);
  expect_to_replay(faults()[0]);
}

INSTANTIATE_TEST_SUITE_P(Each, PlayerHooks,
                         ::testing::Values(Hook::kJoin, Hook::kLeave, Hook::kCommand, Hook::kMessage, Hook::kVisible),
                         [](const auto& hook) { return std::string(kHookNames[static_cast<size_t>(hook.param)]); });

TEST_F(FaultyFleet, AThrowInStepEndsThatPlayersSession) {
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view) {
    if (hook != Hook::kStep || cluster_.running == nullptr) return;
    if (player_of(*cluster_.running->node->host().faults().running().call())->name == player(0).name)
      fail(Failing::kThrow);
  };
  cluster_.run(2s);
  EXPECT_EQ(player(0).client.end_code(), EndCode::kRuleFault);
  for (int number = 1; number < 4; ++number) expect_playing_as_before(player(number));
  EXPECT_EQ(faults().at(0).hook(), "step");
}

class EachFailure : public FaultyFleet, public ::testing::WithParamInterface<Failing> {};

TEST_P(EachFailure, InOnTickSetsOneCellAsideAndItTakesJoinsWithinTenSeconds) {
  const bool throws = GetParam() == Failing::kThrow;
  poison_the_cell(GetParam());
  const Time start = cluster_.now();
  cluster_.run_until(
      [&] { return player(0).client.end_code() != EndCode::kNone && cluster_.owner_of(kBadCell) != nullptr; });
  EXPECT_EQ(player(0).client.end_code(), EndCode::kZoneReset);
  EXPECT_TRUE(cluster_.add({}, "rtt=100ms", kBadCell).is_playing());
  EXPECT_LT(cluster_.now() - start, 10s);

  cluster_.run(10s);
  EXPECT_EQ(servers_alive(), throws ? 4 : 2);
  for (int number = 1; number < 4; ++number) expect_playing_as_before(player(number));
  ASSERT_EQ(faults().size(), throws ? 1 : 2);
  EXPECT_EQ(faults().back().outcome(), v1::FAULT_OUTCOME_SET_ASIDE);
  EXPECT_TRUE(faults().back().has_state());
  for (const v1::Fault& fault : faults()) expect_to_replay(fault);
}

TEST_P(EachFailure, InOnMessageCostsOnePlayerAndOneServerAtMost) {
  const bool throws = GetParam() == Failing::kThrow;
  ClusterPlayer& ann = cluster_.add(Vec3{17, 15, 0});
  script().before = [&, from = next_tick()](Hook hook, const ZoneAccess* zone, std::string_view name) {
    if (hook == Hook::kMessage && zone->tick() >= from && name == ann.name) fail(GetParam());
  };
  cluster_.run(10s);
  EXPECT_EQ(ann.client.end_code(), EndCode::kRuleFault);
  EXPECT_EQ(servers_alive(), throws ? 4 : 3);
  for (int number = 0; number < 4; ++number) expect_playing_as_before(player(number));
  ASSERT_EQ(faults().size(), 1);
  EXPECT_EQ(faults()[0].outcome(), throws ? v1::FAULT_OUTCOME_PLAYER_REMOVED : v1::FAULT_OUTCOME_RETRIED);
  expect_to_replay(faults()[0]);
  EXPECT_EQ(static_cast<bool>(join(ann.name)), throws);
}

INSTANTIATE_TEST_SUITE_P(Kinds, EachFailure, ::testing::Values(Failing::kThrow, Failing::kCrash, Failing::kHang));

TEST_F(FaultyFleet, APlayerWhoTakesAServerDownAgainIsShutOutForLonger) {
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view name) {
    if (hook == Hook::kMessage && name == "mallory") fail(Failing::kCrash);
  };
  const auto banned_for = [&](uint32_t cell) {
    cluster_.connect("mallory", cluster_.token_for("mallory", world_zone(0, cell)));
    cluster_.run(4s);
    EXPECT_EQ(join("mallory").error().code, Refusal::Code::kBanned);
    const Ref ban = tables::ban(player_id("mallory"));
    const auto entry = tables::parse<v1::BannedPlayer>(cluster_.store().get_one(ban, cluster_.now()));
    Transaction lifting;
    lifting.erase(ban);
    cluster_.store().commit(lifting, cluster_.now());
    return std::chrono::round<std::chrono::minutes>(Time(to_duration(entry.until())) - cluster_.now());
  };
  EXPECT_EQ(banned_for(0), 5min);
  EXPECT_EQ(banned_for(1), 20min);
}

TEST_F(FaultyFleet, ACellThatAlwaysThrowsOpensEverMoreSeldom) {
  script().before = [&](Hook hook, const ZoneAccess* zone, std::string_view) {
    if ((hook == Hook::kTick || hook == Hook::kStart) && is_bad_cell(zone)) fail(Failing::kThrow);
  };
  cluster_.run(30s);
  EXPECT_EQ(faults().size(), 4) << "at once, and after 1, 4 and 16 seconds";
  EXPECT_EQ(faults().back().hook(), "on_start");
  EXPECT_FALSE(faults().back().has_state());
  expect_to_replay(faults().back());
  for (int number = 1; number < 4; ++number) expect_playing_as_before(player(number));
}

TEST_F(FaultyFleet, ACellThatCrashesEvenWhenFreshIsLeftClosedWhileServersRemain) {
  script().before = [&](Hook hook, const ZoneAccess* zone, std::string_view) {
    if (hook == Hook::kTick && is_bad_cell(zone)) fail(Failing::kCrash);
  };
  cluster_.run(40s);
  EXPECT_EQ(servers_alive(), 1);
  for (int number = 1; number < 4; ++number) expect_playing_as_before(player(number));
}

TEST_F(FaultyFleet, ACrashInOnLeaveIsNotRepeatedForThatPlayer) {
  ClusterPlayer& ann = cluster_.add(Vec3{17, 15, 0});
  script().before = [&](Hook hook, const ZoneAccess*, std::string_view name) {
    if (hook == Hook::kLeave && name == ann.name) fail(Failing::kCrash);
  };
  ann.client.disconnect();
  cluster_.run(6s);
  EXPECT_EQ(servers_alive(), 3);
  EXPECT_THAT(cluster_.homes_of(ann), ::testing::IsEmpty());
  expect_playing_as_before(player(0));
}

TEST_F(FaultyFleet, AnEntityThatFaultsTheCellItEntersIsNotSentToItAgain) {
  script().before = [&](Hook hook, const ZoneAccess* zone, std::string_view) {
    if (hook != Hook::kTick || !is_bad_cell(zone)) return;
    const HostedZone& cell = *cluster_.running->node->host().find(kBadCell);
    if (cell.zone().session_of(player(1).id) != nullptr) fail(Failing::kThrow);
  };
  player(1).on_tick = [&] { player(1).head_for({20, 15, 0}); };
  cluster_.run_until([&] { return !faults().empty(); });
  player(1).client.disconnect();
  cluster_.run(10s);
  EXPECT_EQ(faults().size(), 1);
  EXPECT_NE(cluster_.owner_of(kBadCell), nullptr);
}

TEST_F(FaultyFleet, AFaultWaitsForAMatchmakerThatIsAway) {
  cluster_.matchmaker_is_down = true;
  poison_the_cell(Failing::kThrow);
  cluster_.run(5s);
  cluster_.restart_matchmaker(false);
  cluster_.run(5s);
  ASSERT_EQ(faults().size(), 1);
  EXPECT_TRUE(faults()[0].has_state());
  EXPECT_NE(cluster_.owner_of(kBadCell), nullptr);
}

TEST_F(FaultyFleet, AMatchEndsAsFailed) {
  const ZoneId match = cluster_.start_match();
  cluster_.run(1s);
  ClusterPlayer& ann = cluster_.add({}, "rtt=100ms", match);
  script().before = [&, from = next_tick()](Hook hook, const ZoneAccess* zone, std::string_view) {
    if (hook == Hook::kTick && zone->tick() >= from && zone->in_match()) fail(Failing::kThrow);
  };
  cluster_.run(3s);
  EXPECT_EQ(ann.client.end_code(), EndCode::kZoneReset);
  EXPECT_EQ(granted(get_match(cluster_.store(), tables::hex(match), cluster_.now())).state(), v1::MATCH_STATE_FAILED);
  EXPECT_EQ(cluster_.owner_of(match), nullptr);
  expect_to_replay(faults().at(0));
}

TEST_F(FaultyFleet, AHeldCellStaysClosedUntilItsStateIsRestored) {
  cluster_.holds_faulted_cells = true;
  cluster_.restart_matchmaker(false);
  poison_the_cell(Failing::kThrow);
  cluster_.run(70s);
  EXPECT_EQ(cluster_.owner_of(kBadCell), nullptr);
  EXPECT_EQ(faults().at(0).outcome(), v1::FAULT_OUTCOME_HELD_CLOSED);
  EXPECT_NE(granted(join("newcomer")).zone(), tables::hex(kBadCell));

  script().before = nullptr;
  v1::RestoreZoneRequest request;
  request.set_fault(faults()[0].id());
  EXPECT_FALSE(granted(restore_zone(*cluster_.replica, request, "ops", cluster_.now())).has_set_aside());
  cluster_.run(2s);
  ClusterPlayer& back = cluster_.connect(player(0).name, cluster_.token_for(player(0).name, kBadCell));
  cluster_.run(2s);
  expect_playing_as_before(back);
}

TEST_F(FaultyFleet, AResetEndsTheCellsSessionsAndCanBeUndone) {
  v1::ResetZoneRequest reset;
  reset.set_zone("400");
  v1::RestoreZoneRequest undo;
  undo.set_fault(granted(reset_zone(*cluster_.replica, reset, "ops", cluster_.now())).set_aside().id());
  cluster_.run(3s);
  EXPECT_EQ(player(0).client.end_code(), EndCode::kZoneReset);
  EXPECT_THAT(cluster_.homes_of(player(0)), ::testing::IsEmpty());
  // A session that comes in afterwards is not taken for one of those, even when it has to look for its zone.
  player(1).on_tick = [&] { player(1).head_for({20, 15, 0}); };
  cluster_.run(6s);
  cluster_.owner_of(kBadCell)->crash();
  cluster_.run(4s);
  expect_playing_as_before(player(1));
  EXPECT_EQ(player(1).client.zone(), kBadCell);

  EXPECT_TRUE(granted(restore_zone(*cluster_.replica, undo, "ops", cluster_.now())).set_aside().has_state());
  cluster_.run(3s);
  EXPECT_EQ(cluster_.state_of(player(0)).score, kScore);
  reset.set_zone("404");
  EXPECT_EQ(reset_zone(*cluster_.replica, reset, "ops", cluster_.now()).error().code, Refusal::Code::kNotFound);
}

TEST_F(FaultyFleet, AFaultLongAfterTheStartReplaysThroughTheSameStates) {
  for (int extra = 0; extra < 4; ++extra) cluster_.add(Vec3{25, 25, 0}, "rtt=150ms,jitter=30ms,loss=5%");
  for (ClusterPlayer& each : cluster_.players) {
    each.on_tick = [this, &each, goal = Vec3{30, 30, 0}]() mutable {
      if (cluster_.random.chance(0.03)) goal = cluster_.random.point_in({{20, 20, 0}, {36, 36, 0}});
      each.head_for(goal);
      each.controls.aim.yaw = aim_along(goal - each.client.prediction().position()).yaw;
      if (cluster_.random.chance(0.1))
        each.client.command({cluster_.random.chance(0.5) ? arena::kFireRifle : arena::kFireRocket});
    };
  }
  std::map<Tick, uint64_t> seen;
  Tick fails_at = kLastTick;
  script().on_tick = [&](ZoneAccess& zone) {
    if (!is_bad_cell(&zone)) return;
    Hash hash;
    hash.add(Random(zone.random()).next());
    zone.each_near({30, 30, 0}, 100, [&](const Entity& entity) {
      hash.add(static_cast<uint32_t>(entity.id));
      for (const FieldAccess& field : cluster_.model().layout(entity.kind).fields()) hash.add(field.word(entity.state));
    });
    if (zone.tick() > fails_at) return;
    seen[zone.tick()] = hash.value();
    if (zone.tick() == fails_at) throw std::runtime_error("oops");
  };
  cluster_.run(40s);
  fails_at = seen.rbegin()->first + 1;
  cluster_.run(1s);

  const std::map<Tick, uint64_t> live = std::exchange(seen, {});
  const std::string file = recording_of(faults().at(0));
  EXPECT_EQ(replayed(file).ending, ReplayOutcome::Ending::kFaulted);
  EXPECT_GT(seen.size(), 30);
  EXPECT_LT(seen.size(), live.size());
  for (const auto& [tick, hash] : seen) ASSERT_EQ(hash, live.at(tick)) << fails_at - tick << " ticks before the fault";

  script() = {};
  const ReplayOutcome mended = replayed(file, test_game_with_armour());
  EXPECT_EQ(mended.ending, ReplayOutcome::Ending::kComplete);
  EXPECT_FALSE(mended.thrown);
}

TEST_F(FaultyFleet, AFaultAfterATakeoverReplaysAndSoDoesOneInOnRecover) {
  script().on_recover = [&](ZoneAccess& zone, const Recovery&) { zone.spawn(kPet, State::of(Pet{}), {}); };
  cluster_.owner_of(kBadCell)->crash();
  cluster_.run(1s);
  poison_the_cell(HookFailure::Kind::kThrow);
  cluster_.run(1s);
  expect_to_replay(faults().at(0));

  script().before = [&](Hook hook, const ZoneAccess* zone, std::string_view) {
    if (hook == Hook::kRecover && zone->owns(player(3).client.entity())) fail(HookFailure::Kind::kThrow);
  };
  cluster_.run(3s);
  cluster_.owner_of(world_zone(0, 3))->crash();
  cluster_.run(2s);
  const std::vector<v1::Fault> all = faults();
  const auto in_recover = std::ranges::find(all, "on_recover", &v1::Fault::hook);
  ASSERT_NE(in_recover, all.end());
  expect_to_replay(*in_recover);
}

}  // namespace
}  // namespace reckon::testing
