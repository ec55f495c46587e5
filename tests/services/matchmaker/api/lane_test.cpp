#include "matchmaker/api/lane.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "support/programs/process.h"

namespace reckon::testing {
namespace {

std::optional<Refusal> do_nothing() { return std::nullopt; }
bool never_yields() { return false; }

TEST(Lane, ShedsACallThatFindsNoRoomToWaitOrWaitsTooLong) {
  for (const Lane::Limits limits : {Lane::Limits{1, 0, 1h}, Lane::Limits{1, 1, 1ms}}) {
    Lane lane(limits, never_yields);
    EXPECT_EQ(lane.run([&] { return lane.run(do_nothing); }).value().code, Refusal::Code::kTooFast);
    EXPECT_FALSE(lane.run(do_nothing));
    EXPECT_EQ(lane.figures().shed, 1);
  }
}

TEST(Lane, ACallThatThrowsFreesItsPlace) {
  Lane lane({1, 0, 1h}, never_yields);
  EXPECT_THROW(lane.run([]() -> std::optional<Refusal> { throw std::runtime_error("down"); }), std::runtime_error);
  EXPECT_FALSE(lane.run(do_nothing));
}

TEST(Lane, CallsWaitWhileItMustYieldAndThenRunInOrder) {
  std::atomic<bool> must_yield = true;
  Lane lane({1, 3, 1h}, [&] { return must_yield.load(); });
  std::vector<size_t> order;
  std::vector<std::jthread> callers;
  for (size_t i = 0; i < 3; ++i) {
    callers.emplace_back([&, i] {
      lane.run([&] {
        order.push_back(i);
        return do_nothing();
      });
    });
    EXPECT_TRUE(eventually([&] { return lane.figures().waiting == i + 1; }));
  }
  EXPECT_TRUE(lane.run(do_nothing));
  must_yield = false;
  callers.clear();
  EXPECT_THAT(order, ::testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace reckon::testing
