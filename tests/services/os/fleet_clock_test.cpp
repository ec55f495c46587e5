#include "os/fleet_clock.h"

#include <gtest/gtest.h>

#include "matchmaker/fleet_time.h"
#include "os/system.h"
#include "redis/redis_store.h"
#include "support/programs/redis.h"

namespace reckon::testing {
namespace {

class FollowingTheFleet : public ::testing::Test {
 protected:
  struct Steady final : Clock {
    [[nodiscard]] Time now() const override { return time; }
    Time time{500'000h};
  };

  /// Reports four times a second, and checks throughout that the clock keeps to its pace.
  void run(Duration duration, FleetClock::Pace pace = FleetClock::Pace::kGentle) {
    for (const Time end = steady_.time + duration; steady_.time < end;) {
      const Time asked = steady_.time;
      const Time before = clock_.now();
      const Time told = asked + up_ + fleet_ahead_;
      steady_.time += up_ + 3ms + down_;
      offset_.add({asked, told, told + 3ms, steady_.time});
      const Time answered = clock_.now();
      clock_.follow(offset_.bounds(), pace);
      ASSERT_EQ(clock_.now(), answered);
      steady_.time = asked + 250ms;
      ASSERT_LE(std::chrono::abs(clock_.now() - before - 250ms), Duration(250ms) / static_cast<int>(pace) + 2ns);
    }
  }

  [[nodiscard]] double error_ms() const { return to_milliseconds(clock_.now() - steady_.time - fleet_ahead_); }

  Steady steady_;
  FleetClock clock_{steady_};
  ClockOffset offset_;
  Duration fleet_ahead_{};
  Duration up_ = 1ms;
  Duration down_ = 1ms;
};

TEST_F(FollowingTheFleet, AClockMakesUpAStepEitherWayWithoutJumpingOrGoingBack) {
  for (const Duration step : {600ms, -600ms, -600ms}) {
    fleet_ahead_ += step;
    run(1min);
    EXPECT_NEAR(error_ms(), to_milliseconds(-step / 2), 2);
    EXPECT_NEAR(to_milliseconds(clock_.skew()), error_ms(), 1);
    run(61s);
    EXPECT_NEAR(error_ms(), 0, 1);
  }
}

TEST_F(FollowingTheFleet, AServerWithNoZoneCatchesUpInSeconds) {
  fleet_ahead_ = -1s;
  run(11s, FleetClock::Pace::kBrisk);
  EXPECT_NEAR(error_ms(), 0, 1);
}

TEST_F(FollowingTheFleet, TheTimeForTokensIsRightAfterOneAnswer) {
  fleet_ahead_ = -1h;
  EXPECT_EQ(clock_.followed(), std::nullopt);
  run(250ms);
  EXPECT_EQ(clock_.followed(), steady_.time - 1h);
}

TEST_F(FollowingTheFleet, ASlowAndUnevenPathDoesNotMoveAClockThatIsRight) {
  up_ = 200ms;
  run(10min);
  EXPECT_EQ(error_ms(), 0);
}

TEST_F(FollowingTheFleet, DriftIsFollowed) {
  for (int second = 0; second < 3600; ++second) {
    fleet_ahead_ += 100us;
    run(1s);
    ASSERT_NEAR(error_ms(), 0, 2);
  }
}

TEST_F(FollowingTheFleet, AClockStaysAsItIsOnceAMatchmakerGivesNoTime) {
  fleet_ahead_ = 10s;
  run(1min);
  clock_.follow(std::nullopt, FleetClock::Pace::kGentle);
  const double error = error_ms();
  steady_.time += 1h;
  EXPECT_EQ(error_ms(), error);
  EXPECT_EQ(clock_.followed(), std::nullopt);
}

TEST_F(FollowingTheFleet, ImpossibleAnswersAreIgnored) {
  const Time now = steady_.time;
  offset_.add({now, Time::min(), Time::max(), now});
  offset_.add({now, Time::max(), Time::max(), now});
  offset_.add({now, now, now - 1s, now + 1ms});
  offset_.add({now, now, now + 1s, now + 1ms});
  EXPECT_FALSE(offset_.bounds());
}

TEST_F(FollowingTheFleet, ATimerFiresOnTimeWhileTheClockSlews) {
  for (const Duration ahead : {10s, -10s}) {
    fleet_ahead_ = ahead;
    run(1s, FleetClock::Pace::kBrisk);
    const Time due = clock_.now() + 33ms;
    steady_.time = clock_.to_steady(due);
    EXPECT_LT(std::chrono::abs(clock_.now() - due), 10us);
  }
}

TEST_F(FollowingTheFleet, ReplicasGiveTheStoresTimeAndNoneIfTheirOwnIsFarFromIt) {
  std::optional<Time> store;
  FleetTime replica(steady_, [&] { return store; });
  replica.measure();
  EXPECT_EQ(replica.now(steady_.time), std::nullopt);
  store = steady_.time + 5min;
  replica.measure();
  EXPECT_EQ(replica.now(*store + 1s), store);
  EXPECT_EQ(replica.now(*store - 1s), store);
  EXPECT_EQ(replica.now(*store + 3s), std::nullopt);
  EXPECT_EQ(replica.skew_of(*store + 3s), 3s);
}

TEST(RedisClock, IsReadAndARedisThatRefusesItStillServes) {
  const Redis redis;
  RedisStore store(*RedisLocation::parse(redis.url()));
  EXPECT_LT(std::chrono::abs(store.time().value_or(Time{}) - wall_time()), 1h);
  ASSERT_EQ(redis.ask({"ACL", "SETUSER", "default", "-time"}), "OK\n");
  EXPECT_EQ(store.time(), std::nullopt);
  EXPECT_NO_THROW(store.list("servers", wall_time()));
}

}  // namespace
}  // namespace reckon::testing
