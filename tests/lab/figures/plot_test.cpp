#include <gmock/gmock.h>

#include "lab/figures/plot.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;

TEST(Plot, KeepsTextAsText) {
  const std::string svg = Plot{"<script>", "a & b", "y", false, {{"one", {{1, 2, "</text>"}}}}}.to_svg();
  EXPECT_THAT(svg, HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(svg, HasSubstr("a &#38; b"));
  EXPECT_THAT(svg, HasSubstr("&#60;/text&#62;"));
}

}  // namespace
}  // namespace reckon::testing
