// What an operator does, as the listings show it.
#include <gmock/gmock.h>

#include "matchmaker/api/listings.h"
#include "placement/admin/bans.h"
#include "placement/admin/fleet_controls.h"
#include "placement/api_values.h"
#include "placement/seats/player_name.h"
#include "support/paper_fleet.h"

namespace reckon::testing::listings {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

TEST(Operators, AKickReachesTheServersAndABanAlsoRefusesJoinsUntilItLapsesOrIsLifted) {
  PaperFleet fleet;
  v1::KickRequest kicking;
  kicking.set_player("ann");
  EXPECT_EQ(kick(*fleet.replica, kicking, fleet.now).error().code, Refusal::Code::kNotFound);
  const v1::JoinResponse seat = granted(fleet.join({"ann"}));
  EXPECT_EQ(granted(kick(*fleet.replica, kicking, fleet.now)).zone(), seat.zone());
  const uint64_t kicked_at = unix_ms(fleet.now);
  fleet.run(400ms);
  EXPECT_EQ(fleet.servers[0].orders.revocations().at(0).player(), static_cast<uint64_t>(player_id("ann")));
  EXPECT_GT(fleet.servers[0].orders.revocations().at(0).before_unix_ms(), kicked_at);
  EXPECT_TRUE(fleet.join({"ann"}));

  v1::BanRequest banning;
  banning.set_player("ann");
  banning.set_reason("rude");
  *banning.mutable_duration() = to_message(2s);
  granted(ban(*fleet.replica, banning, "op", fleet.now));
  EXPECT_EQ(refusal_in(fleet.join({"bob", "ann"})), "party[0] is banned: rude");
  EXPECT_EQ(granted(list_bans(*fleet.replica, {}, fleet.now)).bans().at(0).by(), "op");
  fleet.run(2s);
  EXPECT_TRUE(fleet.join({"ann"}));

  banning.mutable_duration()->set_seconds(INT64_MAX);
  EXPECT_THAT(refusal_in(ban(*fleet.replica, banning, "op", fleet.now)), StartsWith("duration "));
  banning.clear_duration();
  granted(ban(*fleet.replica, banning, "op", fleet.now));
  EXPECT_FALSE(fleet.join({"ann"}));
  v1::UnbanRequest lifting;
  lifting.set_player("ann");
  granted(unban(*fleet.replica, lifting, fleet.now));
  EXPECT_TRUE(fleet.join({"ann"}));
}

TEST(Operators, ACordonedServerGetsNoMatchesAndADrainedOneIsToldToMoveItsZones) {
  PaperFleet fleet;
  EXPECT_FALSE(mark_server(*fleet.replica, "server-0", Marking::kCordoned, fleet.now));
  EXPECT_EQ(describe_server(*fleet.replica->view(), "server-0").state(), v1::SERVER_STATE_CORDONED);
  const std::string id = fleet.queue({"ann"});
  fleet.queue({"bob"});
  fleet.run(1s);
  EXPECT_EQ(fleet.ticket(id).state(), v1::TICKET_STATE_WAITING);
  EXPECT_EQ(list_queues(*fleet.replica, fleet.queues, fleet.now).queues(0).oldest_wait_s(), 1);
  EXPECT_FALSE(mark_server(*fleet.replica, "server-0", Marking::kNone, fleet.now));
  fleet.run(200ms);
  EXPECT_EQ(fleet.ticket(id).state(), v1::TICKET_STATE_MATCHED);
  EXPECT_TRUE(mark_server(*fleet.replica, "nobody", Marking::kDrained, fleet.now));

  PaperFleet pair({}, {"", ""});
  EXPECT_FALSE(mark_server(*pair.replica, "server-0", Marking::kDrained, pair.now));
  pair.run(400ms);
  EXPECT_EQ(pair.servers[0].orders.move().at(0).lease().successor().server(), "server-1");
}

TEST(Operators, PagesCoverEveryPlayerOnceThoughOthersComeMeanwhile) {
  PaperFleet fleet({{"world.grid", std::array{2.0, 1.0}}});
  const auto zones = granted(list_zones(*fleet.replica, {}, fleet.now)).zones();
  for (const char* name : {"f", "d", "e"}) fleet.enter(zones[0].id(), name);
  for (const char* name : {"c", "b"}) fleet.enter(zones[1].id(), name);
  v1::ListPlayersRequest request;
  request.set_page_size(2);
  std::vector<std::string> seen;
  do {
    fleet.run(200ms);
    const v1::ListPlayersResponse page = granted(list_players(*fleet.replica, request, fleet.now));
    for (const v1::Player& player : page.players()) seen.push_back(player.name());
    request.set_page_token(page.next_page_token());
    fleet.enter(zones[0].id(), "a" + seen.back());
  } while (!request.page_token().empty());
  EXPECT_THAT(seen, ElementsAre("d", "e", "f", "b", "c"));
  request.set_page_size(1001);
  EXPECT_THAT(refusal_in(list_players(*fleet.replica, request, fleet.now)), StartsWith("page_size "));
}

}  // namespace
}  // namespace reckon::testing::listings
