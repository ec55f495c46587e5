// Players coming and going while servers are replaced, on virtual time.
#include <gmock/gmock.h>

#include "placement/leases/moving.h"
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
  // Which server has two of the four zones is chance, and a zone outweighs any leak.
  if (const HostedZones& zones = cluster.servers.front().node->host().zones(); zones.size() > 1)
    (void)request_move(*cluster.replica, static_cast<uint64_t>(zones.begin()->first), "", cluster.now());
  cluster.run(3s);
  EXPECT_THAT(cluster.complaints, ::testing::IsEmpty());
  EXPECT_EQ(cluster.servers.front().zone_count(), 1);
  heap_count() = {.counting = true};
  cluster.servers.front().crash();
  heap_count().counting = false;
  return -heap_count().live_bytes;
}

// What a server remembers of dead peers and of revoked players is kept for up to eleven minutes.
TEST(Soak, AServersHeapStopsGrowing) {
  const int64_t settled = heap_after(12);
  ASSERT_GT(settled, 0);
  EXPECT_LT(heap_after(24) - settled, 100'000);
}

}  // namespace
}  // namespace reckon::testing
