#include <gmock/gmock.h>

#include "os/failure.h"
#include "os/files.h"
#include "services/saved_files.h"

namespace reckon::testing {
namespace {

using ::testing::EndsWith;
using ::testing::ThrowsMessage;

TEST_F(Files, TextIsDecodedOrRefusedWhole) {
  using namespace std::string_literals;
  const auto read = [&](const std::string& bytes) { return read_text_file(scratch_.write("f", bytes), 1 << 20); };
  EXPECT_EQ(*read("\xFE\xFF\0\xE9\xD8\x3D\xDE\0"s), "\u00E9\U0001F600");
  EXPECT_THAT(read("PK\3\4\0\0"s).error().message, EndsWith("/f is not text: save it as UTF-8"));
  EXPECT_THAT(read(std::string((1 << 20) + 1, ' ')).error().message, EndsWith("/f is larger than 1 MiB"));
}

TEST_F(Files, AnOutputThatIsNeverFinishedLeavesTheEarlierOneAsItWas) {
  const std::string path = scratch_.write("report.json", "earlier");
  OutputFile(path).write("half");
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_THAT([&] { OutputFile(scratch_.path("no/such/folder")).commit(); },
              ThrowsMessage<UsageError>(EndsWith("No such file or directory")));
}

}  // namespace
}  // namespace reckon::testing
