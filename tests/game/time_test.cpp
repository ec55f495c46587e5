#include <gtest/gtest.h>

#include "protocol/model/tick_rate.h"
#include "reckon/game.h"

namespace reckon::testing {
namespace {

TEST(GameTime, WholeSecondsAreExactAtEveryRateAndDate) {
  for (int hz = 10; hz <= 128; ++hz) {
    const World world{.tick_seconds = TickRate(hz).seconds()};
    for (const int64_t seconds : {1, 600, 86'400, 1'800'000'000}) {
      ASSERT_EQ(world.seconds_between(kLastTick - seconds * hz, kLastTick), seconds) << hz;
      ASSERT_EQ(world.seconds_between(kLastTick, kLastTick - seconds * hz), -seconds) << hz;
    }
  }
}

TEST(GameTime, APhaseMovesEvenlyOnEveryTickDecadesAfter1970) {
  for (int hz = 10; hz <= 128; ++hz) {
    const World world{.tick_seconds = TickRate(hz).seconds()};
    const Tick start{int64_t{1'800'000'000} * hz};
    for (int ticks = 0; ticks < 4 * hz; ++ticks) {
      ASSERT_EQ(world.phase(start + ticks, 4s), static_cast<float>(ticks / (4.0 * hz))) << hz;
    }
    ASSERT_EQ(world.phase(start + 4 * hz, 4s), 0);
  }
}

TEST(GameTime, APeriodThatIsNoWholeNumberOfTicksDoesNotDrift) {
  const World world{.tick_seconds = TickRate(30).seconds()};
  const Tick start{int64_t{1'800'000'000} * 30};
  EXPECT_EQ(world.phase(start + 1, 250ms), static_cast<float>(2.0 / 15));
  EXPECT_EQ(world.phase(start + 1 + 15'000'000'000, 250ms), world.phase(start + 1, 250ms));
}

TEST(GameTime, APhaseIsFromZeroToBelowOneWhateverItIsGiven) {
  for (const float tick_seconds : {0.0F, TickRate(10).seconds(), TickRate(128).seconds()}) {
    for (const Tick tick : {Tick{-1}, kLastTick, Tick{INT64_MIN}, Tick{INT64_MAX}}) {
      for (const std::chrono::milliseconds period :
           {-1ms, 0ms, 1ms, 31'536'000'000ms, std::chrono::milliseconds::max()}) {
        const float phase = World{.tick_seconds = tick_seconds}.phase(tick, period);
        ASSERT_TRUE(phase >= 0 && phase < 1) << tick.count << " in " << period.count();
      }
    }
  }
}

}  // namespace
}  // namespace reckon::testing
