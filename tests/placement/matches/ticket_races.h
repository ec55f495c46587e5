// Replicas that race for the same tickets, on each kind of store.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "placement/matches/match_making.h"
#include "placement/store/store_kinds.h"
#include "support/paper_fleet.h"

namespace reckon::testing::ticket_races {

using ::testing::AllOf;
using ::testing::Each;

class TicketRaces : public OnEachStore {};

TEST_P(TicketRaces, TwoReplicasThatMatchAtOnceGiveEachTicketOneMatch) {
  PaperFleet fleet({}, {""}, store());
  std::vector<std::string> ids(200);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = fleet.queue({std::to_string(i)}, static_cast<double>(i));
  std::array<QueueEvents, 2> events;
  {
    const std::jthread one([&] { make_matches(*fleet.replica, fleet.queues.at("q"), events[0], fleet.now); });
    const std::jthread other([&] { make_matches(*fleet.other_replica, fleet.queues.at("q"), events[1], fleet.now); });
  }
  EXPECT_EQ(events[0].tickets.size() + events[1].tickets.size(), 200);
  std::map<std::string, int> players_by_match;
  for (const std::string& id : ids) ++players_by_match[fleet.ticket(id).match()];
  EXPECT_THAT(players_by_match, AllOf(::testing::SizeIs(100), Each(::testing::Pair(::testing::_, 2))));
  EXPECT_THAT(fleet.store->count({tables::kLeases}, fleet.now), ::testing::ElementsAre(101));
}

TEST_P(TicketRaces, QueueingAndCancellingInATightLoopLeavesAtMostOneLiveTicket) {
  PaperFleet fleet({}, {""}, store());
  std::atomic<int> made = 0;
  std::atomic<int> doubled = 0;
  const auto churn = [&](Replica& replica) {
    for (int i = 0; i < 100; ++i) {
      const Answer<v1::Ticket> ticket = create_ticket(replica, fleet.queues, ticket_request({"ann"}), fleet.now);
      if (!ticket) continue;
      ++made;
      doubled += fleet.store->count({tables::waiting_in("q")}, fleet.now).front() > 1 ? 1 : 0;
      EXPECT_TRUE(cancel_ticket(replica, ticket->id(), fleet.now));
    }
  };
  {
    std::vector<std::jthread> callers(4);
    for (size_t i = 0; i < callers.size(); ++i)
      callers[i] = std::jthread(churn, std::ref(i % 2 == 0 ? *fleet.replica : *fleet.other_replica));
  }
  EXPECT_GT(made, 0);
  EXPECT_EQ(doubled, 0);
  EXPECT_THAT(fleet.store->count({tables::waiting_in("q"), "tickets"}, fleet.now),
              ::testing::ElementsAre(0, made.load()));
}

TEST_P(TicketRaces, ATicketIsCancelledOrMatchedButNeverBoth) {
  PaperFleet fleet({}, {""}, store());
  std::vector<std::string> ids(100);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = fleet.queue({std::to_string(i)});
  std::jthread matcher([&] { make_matches(*fleet.replica, fleet.queues.at("q"), fleet.events, fleet.now); });
  size_t cancelled = 0;
  for (const std::string& id : ids) cancelled += cancel_ticket(*fleet.other_replica, id, fleet.now) ? 1 : 0;
  matcher.join();
  EXPECT_EQ(cancelled + 2 * fleet.events.matches.size(), ids.size());
}

}  // namespace reckon::testing::ticket_races
