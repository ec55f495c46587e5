// Parties and regions in the world, and what an operator can do.
#include <gmock/gmock.h>

#include "placement/admin/bans.h"
#include "placement/admin/fleet_controls.h"
#include "placement/api_values.h"
#include "placement/seats/player_name.h"
#include "support/paper_fleet.h"

namespace reckon::testing::operating {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Parties, AreSeatedTogetherOrNotAtAll) {
  PaperFleet fleet({{"world.zone_capacity", 3.0}, {"world.max_instances", 2.0}});
  const std::string first = granted(fleet.join({"a", "b"})).zone();
  const v1::JoinResponse second = granted(fleet.join({"c", "d"}));
  EXPECT_NE(second.zone(), first);
  EXPECT_EQ(second.ws_url(), "ws://server-0");
  const Admission companion = admission_in(second.party(0).connect_token());
  EXPECT_EQ(companion.name, "d");
  EXPECT_EQ(tables::hex(companion.zone), second.zone());
  EXPECT_EQ(refusal_in(fleet.join({"e", "f"})), "the world is full");
  EXPECT_EQ(granted(fleet.join({"e"})).zone(), first);
  EXPECT_EQ(granted(fleet.join({"f"})).zone(), second.zone());
}

TEST(Parties, FollowAMemberWhoIsPlaying) {
  PaperFleet fleet({{"world.zone_capacity", 2.0}, {"world.grid", std::array{4.0, 4.0}}});
  const std::string zone = granted(fleet.join({"host"})).zone();
  fleet.enter(zone, "host");
  fleet.run(200ms);
  EXPECT_EQ(granted(fleet.join({"guest", "host"})).zone(), zone);
  EXPECT_EQ(refusal_in(fleet.join({"late", "host"})), "the party's zone is full");
}

TEST(Parties, ABadOneIsRefusedWithItsFieldNamed) {
  PaperFleet fleet({{"world.zone_capacity", 2.0}});
  EXPECT_THAT(refusal_in(fleet.join({"a", ""})), StartsWith("party[0] is required"));
  EXPECT_THAT(refusal_in(fleet.join({"a", "a"})), HasSubstr("twice"));
  EXPECT_EQ(refusal_in(fleet.join({"a", "b", "c"})), "party is larger than a zone");
  EXPECT_THAT(refusal_in(fleet.join(std::vector<std::string>(33, "a"))), HasSubstr("more than 31"));
  EXPECT_THAT(refusal_in(fleet.join({"a"}, "\n")), StartsWith("region "));
}

TEST(Regions, AnInstanceOpensWhereItIsAskedForAndAnyOtherServesWhenItCannot) {
  PaperFleet fleet({{"world.zone_capacity", 1.0}, {"world.max_instances", 2.0}, {"world.grid", std::array{2.0, 1.0}}},
                   {"eu", "us"});
  const auto region_for = [&](const std::string& name) {
    const std::string zone = granted(fleet.join({name}, "us")).zone();
    fleet.run(200ms);
    return fleet.owner_of(zone).report.server().region();
  };
  EXPECT_EQ(region_for("a"), "us");
  EXPECT_EQ(region_for("b"), "us");
  EXPECT_EQ(region_for("c"), "eu");
}

TEST(Parties, ASeatThatAMemberHoldsElsewhereIsNotGivenAwayWhileItsTokenIsGood) {
  PaperFleet fleet({{"world.zone_capacity", 2.0}, {"world.max_instances", 2.0}});
  for (const auto& names : std::vector<std::vector<std::string>>{{"ada"}, {"x"}, {"bo", "ada"}})
    granted(fleet.join(names));
  EXPECT_EQ(refusal_in(fleet.join({"y"})), "the world is full");
}

TEST(Operators, ALongListOfBansLeavesRoomForAKickWhichFreesAnUnclaimedSeat) {
  PaperFleet fleet({{"world.zone_capacity", 1.0}});
  granted(fleet.join({"ann"}));
  v1::BanRequest banning;
  for (int i = 0; i < 1100; ++i) {
    banning.set_player("absent-" + std::to_string(i));
    granted(ban(*fleet.replica, banning, "op", fleet.now));
  }
  v1::KickRequest kicking;
  kicking.set_player("ann");
  EXPECT_TRUE(kick(*fleet.replica, kicking, fleet.now));
  EXPECT_TRUE(fleet.join({"bob"}));
}

TEST(Operators, PolicyChangesAddUpAreCheckedAndReachTheServers) {
  PaperFleet fleet;
  v1::SetSendPolicyRequest request;
  request.mutable_changes()->set_policy("paper");
  granted(set_send_policy(*fleet.replica, request, fleet.now));
  request.Clear();
  request.mutable_changes()->set_k(-1);
  EXPECT_THAT(refusal_in(set_send_policy(*fleet.replica, request, fleet.now)), StartsWith("changes.k must be"));
  request.mutable_changes()->set_k(10);
  granted(set_send_policy(*fleet.replica, request, fleet.now));
  fleet.run(400ms);
  EXPECT_EQ(fleet.servers[0].orders.send().policy(), "paper");
  EXPECT_EQ(fleet.servers[0].orders.send().k(), 10);
  request.Clear();
  request.set_reset(true);
  granted(set_send_policy(*fleet.replica, request, fleet.now));
  EXPECT_EQ(get_send_policy(*fleet.replica, fleet.now).in_force().policy(), "bounded");
}

TEST(Operators, BroadcastsReachTheServersAndHaveALimit) {
  PaperFleet fleet;
  v1::BroadcastRequest request;
  request.set_text("<b>hello</b>");
  for (int i = 0; i < 16; ++i) granted(broadcast(*fleet.replica, request, fleet.now));
  EXPECT_THAT(refusal_in(broadcast(*fleet.replica, request, fleet.now)), StartsWith("too many "));
  fleet.run(400ms);
  EXPECT_EQ(fleet.servers[0].orders.notices().at(0).text(), "<b>hello</b>");
  request.set_zone("not hex");
  EXPECT_THAT(refusal_in(broadcast(*fleet.replica, request, fleet.now)), StartsWith("zone must be"));
}

}  // namespace
}  // namespace reckon::testing::operating
