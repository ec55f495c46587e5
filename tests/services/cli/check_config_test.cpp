#include <gmock/gmock.h>

#include "support/programs/process.h"

namespace reckon::testing {
namespace {

TEST(CheckConfig, GivesTheSmallestStepOfTheWorldAndOfMatchesAndStillPrintsASettingsFile) {
  const Scratch scratch;
  Process check(reckon({"check-config", scratch.write("far.toml",
                                                      "[world]\nsize_m = [100, 16000]\ntick_rate_hz = 60\n"
                                                      "[queues.duel.world]\nsize_m = [512, 512]\n")}));
  ASSERT_EQ(check.wait(), 0) << check.err();
  EXPECT_THAT(check.out(), ::testing::HasSubstr("[world], positions go in steps of 0.977 mm"));
  EXPECT_THAT(check.out(), ::testing::HasSubstr("steps of 0.0586 m/s, and what is slower than 0.0293 m/s"));
  EXPECT_THAT(check.out(), ::testing::HasSubstr("[queues.duel.world], positions go in steps of 0.0305 mm"));
  EXPECT_EQ(16000.0F - 0.029F / 60, 16000.0F);
  EXPECT_NE(16000.0F - 0.030F / 60, 16000.0F);

  Process again(reckon({"check-config", scratch.write("again.toml", check.out())}));
  ASSERT_EQ(again.wait(), 0) << again.err();
  EXPECT_EQ(again.out(), check.out());
}

}  // namespace
}  // namespace reckon::testing
