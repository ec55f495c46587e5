#include <gtest/gtest.h>

#include "support/heap/counting_heap.h"
#include "support/scene.h"

namespace reckon::testing {
namespace {

TEST(SteadyTick, AllocatesNothingWhilePlayersMoveFightAndLosePackets) {
  const auto lab = experiment({{"world.size_m", std::array{150.0, 150.0}}, {"game.pickups", 8.0}}, 80,
                              {"fight", "wander", "straight"}, "rtt=100ms,loss=5%");
  lab->network().around_server = [](bool inside) { heap_count().counting = inside; };
  lab->network().run_for(30s);
  ASSERT_GT(heap_count().allocations, 0) << "the counter sees buffers grow at first";

  heap_count().allocations = 0;
  const RunResult result = lab->measure(20s);
  EXPECT_GT(result.measured.commands_confirmed, 500);
  EXPECT_EQ(heap_count().allocations, 0);
}

}  // namespace
}  // namespace reckon::testing
