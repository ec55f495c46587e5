#include "os/child.h"

#include <gtest/gtest.h>

#include <csignal>

namespace reckon::testing {
namespace {

TEST(Child, GivesWhatItsWorkReturnsAndNothingIfItDies) {
  std::string long_text(200'000, 'x');
  EXPECT_EQ(run_in_child([&] { return long_text; }), long_text);
  EXPECT_EQ(run_in_child([] { return std::to_string(std::raise(SIGFPE)); }), "");
}

}  // namespace
}  // namespace reckon::testing
