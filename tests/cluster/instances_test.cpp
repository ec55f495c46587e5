#include <gmock/gmock.h>

#include "placement/leases/leasing.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

TEST(ExtraInstance, RunsWhileItIsPlayedInThenClosesAndOpensAgainWithNoFailover) {
  const ZoneId extra = world_zone(1, 0);
  Cluster cluster({{"world.max_instances", 2.0}}, 1);
  const auto open = [&] {
    ASSERT_TRUE(lease_instance(*cluster.replica, 1, cluster.now()));
    cluster.run(2s);
  };
  open();
  ClusterPlayer& first = cluster.add({}, "rtt=100ms", extra);
  cluster.run(tables::kInUseLifetime + 10s);
  ASSERT_TRUE(first.is_playing());

  first.client.disconnect();
  cluster.run(tables::kInUseLifetime + 10s);
  EXPECT_EQ(cluster.owner_of(extra), nullptr);
  EXPECT_NE(cluster.owner_of(world_zone(0, 0)), nullptr);
  EXPECT_TRUE(cluster.logged("its instance is idle"));

  open();
  EXPECT_TRUE(cluster.add({}, "rtt=100ms", extra).is_playing());
  EXPECT_TRUE(cluster.logged("zone restored"));
  EXPECT_EQ(cluster.servers.front().node->host().stats().failovers, 0);
  EXPECT_THAT(cluster.complaints, ::testing::IsEmpty());
}

}  // namespace
}  // namespace reckon::testing
