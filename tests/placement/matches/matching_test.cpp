#include "placement/matches/matching.h"

#include <gmock/gmock.h>

#include <set>

#include "reckon/random.h"

namespace reckon::testing::matching {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

QueueRules rules_for(int teams, int team_size) {
  return {teams, team_size, team_size, 30s, {100, 10, 1000}, {50, 5, 250}};
}

Party party(double skill, Duration waited = 0s, int size = 1) { return {size, skill, waited, {0}}; }

std::vector<Matching::Match> matches(const QueueRules& rules, const std::vector<Party>& parties) {
  return match_parties(rules, parties, std::vector(parties.front().latency_ms.size(), true)).matches;
}

std::set<size_t> members(const Matching::Match& match) {
  std::set<size_t> all;
  for (const Matching::Team& team : match.teams) all.insert(team.begin(), team.end());
  return all;
}

TEST(Matching, TheLongestWaitGoesFirstAndGetsTheNearestSkill) {
  const auto made = matches(rules_for(2, 1), {party(10), party(50, 5s), party(60), party(5000)});
  ASSERT_EQ(made.size(), 1);
  EXPECT_THAT(members(made[0]), ElementsAre(1, 2));
}

TEST(Matching, WithoutSkillsItIsFirstComeFirstServed) {
  const auto made = matches(rules_for(2, 1), {party(0, 1s), party(0, 3s), party(0, 2s)});
  EXPECT_THAT(members(made.at(0)), ElementsAre(1, 2));
}

TEST(Matching, TheSkillWindowWidensWithWaitingUpToItsLimitAndBindsBothSides) {
  const QueueRules rules = rules_for(2, 1);
  EXPECT_TRUE(matches(rules, {party(0, 19s), party(300, 19s)}).empty());
  EXPECT_EQ(matches(rules, {party(0, 20s), party(300, 20s)}).size(), 1);
  EXPECT_TRUE(matches(rules, {party(0, 1h), party(300, 1s)}).empty());
  EXPECT_TRUE(matches(rules, {party(0, 1h), party(1001, 1h)}).empty());
}

TEST(Matching, ANewcomerDoesNotBlockThoseWhoHaveWaited) {
  const auto made =
      matches(rules_for(3, 1), {party(0, 1min), party(1), party(400, 1min), party(401), party(200, 1min), party(201)});
  EXPECT_THAT(members(made.at(0)), ElementsAre(0, 2, 4));
}

TEST(Matching, TheLatencyLimitWidensWithWaitingAndTheNearestRegionWithRoomIsChosen) {
  const QueueRules rules = rules_for(2, 1);
  const auto pair = [](Duration waited) {
    return std::vector<Party>{{1, 0, waited, {20, 150}}, {1, 0, waited, {100, 30}}};
  };
  EXPECT_TRUE(matches(rules, pair(9s)).empty());
  EXPECT_EQ(matches(rules, pair(10s)).at(0).region, 0);
  EXPECT_TRUE(match_parties(rules, pair(10s), {false, true}).matches.empty());
  EXPECT_EQ(match_parties(rules, pair(20s), {false, true}).matches.at(0).region, 1);
}

TEST(Matching, PartiesStayWholeEvenWhereTheNearestDoNotFit) {
  const auto made = matches(rules_for(2, 3), {party(0, 9s, 2), party(1, 0s, 2), party(2, 0s, 3), party(3, 0s, 1)});
  EXPECT_THAT(made.at(0).teams, UnorderedElementsAre(UnorderedElementsAre(0, 3), ElementsAre(2)));
  EXPECT_TRUE(matches(rules_for(2, 3), {party(0, 0s, 2), party(0, 0s, 2), party(0, 0s, 2)}).empty());
}

TEST(Matching, TeamsAreBalanced) {
  const auto made = matches(rules_for(2, 2), {party(0, 1s), party(10), party(80), party(90)});
  EXPECT_THAT(made.at(0).teams, UnorderedElementsAre(UnorderedElementsAre(0, 3), UnorderedElementsAre(1, 2)));
}

TEST(Matching, AMatchStartsShortHandedOnlyAfterTheWait) {
  QueueRules rules = rules_for(2, 3);
  rules.min_team_size = 2;
  std::vector<Party> parties(5, party(0, 29s));
  EXPECT_TRUE(matches(rules, parties).empty());
  parties[0].waited = 30s;
  EXPECT_THAT(matches(rules, parties).at(0).teams, ElementsAre(::testing::SizeIs(2), ::testing::SizeIs(2)));
}

TEST(Matching, BackfillTakesTheLongestWaitThatFits) {
  std::vector<Party> parties = {party(0, 1s), party(0, 2s), party(900, 9s), party(0, 8s, 2), party(0, 7s)};
  parties[4].avoids = {0};
  const Matching matching = match_parties(rules_for(2, 2), parties, {false}, std::array{Vacancy{0, 20, {0, 1}}});
  ASSERT_EQ(matching.backfills.size(), 1);
  EXPECT_EQ(matching.backfills[0].party, 1);
  EXPECT_EQ(matching.backfills[0].team, 1);
}

TEST(Matching, NoMatchOfARandomCrowdBreaksAnyPartysLimits) {
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    Random random(seed);
    const QueueRules rules = rules_for(static_cast<int>(1 + seed % 3), static_cast<int>(2 + seed % 4));
    std::vector<Party> parties(600);
    for (Party& each : parties) {
      each = {random.chance(0.7) ? 1 : static_cast<int>(1 + random.below(rules.team_size)),
              random.between(0, 3000),
              from_seconds(random.between(0, 30)),
              {random.between(10, 200), random.between(10, 200)}};
    }
    std::set<size_t> placed;
    for (const Matching::Match& match : matches(rules, parties)) {
      ASSERT_EQ(match.teams.size(), rules.teams);
      std::set<double> skills;
      for (const size_t member : members(match)) skills.insert(parties[member].skill);
      for (const Matching::Team& team : match.teams) {
        int size = 0;
        for (const size_t member : team) {
          const Party& each = parties[member];
          size += each.size;
          EXPECT_TRUE(placed.insert(member).second);
          EXPECT_LE(*skills.rbegin() - *skills.begin(), rules.skill_window.after(each.waited));
          EXPECT_LE(each.latency_ms[match.region], rules.latency_ms.after(each.waited));
        }
        EXPECT_EQ(size, rules.team_size);
      }
    }
    EXPECT_GT(placed.size(), 300) << seed;
  }
}

}  // namespace
}  // namespace reckon::testing::matching
