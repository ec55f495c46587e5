#include <gmock/gmock.h>

#include "support/programs/process.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;

using ::testing::AllOf;

TEST(Determinism, TheProgramSavesATraceAndComparesWithIt) {
  const Scratch scratch;
  Process save(reckon({"check-determinism", "--save", scratch.path("trace")}));
  ASSERT_EQ(save.wait(), 0) << save.err();
  Process compare(reckon({"check-determinism", "--against", scratch.path("trace")}));
  ASSERT_EQ(compare.wait(), 0) << compare.err();
  EXPECT_THAT(compare.out(), AllOf(HasSubstr("10000 ticks"), HasSubstr(save.out().substr(save.out().find("hash")))));
  for (const std::string& path : {scratch.write("text", "hello"), scratch.path("missing"), scratch.path("")}) {
    Process refused(reckon({"check-determinism", "--against", path}));
    EXPECT_EQ(refused.wait(), 2);
    EXPECT_THAT(refused.err(), HasSubstr(path));
  }
}

}  // namespace
}  // namespace reckon::testing
