#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

TEST(Stage, RemembersTheSharedStateAsFarBackAsAReplayGoesHoweverOftenItChanges) {
  Stage stage(make_model());
  for (int64_t tick = 1; tick <= 1000; ++tick) stage.set_shared({tick}, State::of(Gate{tick % 7 == 0}));
  for (int64_t tick = 910; tick <= 1000; ++tick)
    EXPECT_EQ(stage.world({tick}).shared->as<Gate>().closed, tick % 7 == 0);
}

}  // namespace
}  // namespace reckon::testing
