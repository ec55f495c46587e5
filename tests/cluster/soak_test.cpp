// Players coming and going while servers are replaced, on virtual time.
#include <gmock/gmock.h>

#include "placement/store/tables.h"
#include "support/cluster/cluster.h"
#include "support/heap/counting_heap.h"

namespace reckon::testing {
namespace {

void add_rover(Cluster& cluster, uint32_t number) {
  const std::string name = "rover-" + std::to_string(number);
  ClusterPlayer& player =
      cluster.connect(name, cluster.token_for(name, world_zone(0, number % 4)), "rtt=100ms,jitter=10ms,loss=2%");
  player.address.port = static_cast<uint16_t>(1024 + number);
  player.on_tick = [&cluster, &player, goal = Vec3{20, 20, 0}]() mutable {
    if (cluster.random.chance(0.03)) goal = cluster.random.point_in({{12, 12, 0}, {28, 28, 0}});
    player.head_for(goal);
    if (cluster.random.chance(0.02)) player.client.command({arena::kFireRocket});
  };
}

/// The first server is spared. Returns the bytes that it holds at the end.
int64_t heap_after(int minutes) {
  Cluster cluster({{"world.size_m", std::array{40.0, 40.0}}, {"world.grid", std::array{2.0, 2.0}}}, 3);
  uint32_t rovers = 0;
  while (rovers < 8) add_rover(cluster, rovers++);
  for (int minute = 0; minute < minutes; ++minute) {
    Cluster::Server& victim = *std::next(cluster.servers.begin(), 1 + minute / 2 % 2);
    minute % 2 == 0 ? victim.crash() : victim.node->terminate(5s);
    for (int turn = 0; turn < 30; ++turn) {
      cluster.players.front().client.disconnect();
      cluster.run(2s);
      cluster.players.pop_front();
      add_rover(cluster, rovers++);
      if (!victim.node) victim.start();
    }
  }
  // Which zones it runs and follows is chance, and their buffers outweigh any leak. So it is drained, and what they
  // hold is measured by the size of their checkpoints.
  int64_t saved_bytes = 0;
  for (const Cluster::Server& server : cluster.servers)
    saved_bytes += static_cast<int64_t>(server.node->checkpointer().total_bytes());
  v1::ServerMark mark;
  mark.set_drained(true);
  Transaction order;
  order.put(tables::mark(cluster.servers.front().id()), mark.SerializeAsString(), 1h);
  cluster.store().commit(order, cluster.now());
  cluster.run(10s);
  EXPECT_THAT(cluster.complaints, ::testing::IsEmpty());
  EXPECT_EQ(cluster.servers.front().zone_count(), 0);
  EXPECT_EQ(cluster.servers.front().node->followers().standby_count(), 0);
  heap_count() = {.counting = true};
  cluster.servers.front().crash();
  heap_count().counting = false;
  return saved_bytes - heap_count().live_bytes;
}

// What a server remembers of dead peers and of revoked players is kept for up to eleven minutes.
TEST(Soak, AServersHeapStopsGrowing) {
  const int64_t settled = heap_after(12);
  ASSERT_GT(settled, 0);
  EXPECT_LT(heap_after(24) - settled, 100'000);
}

}  // namespace
}  // namespace reckon::testing
