#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/scene.h"
#include "text/units.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;

TEST(LinkFile, ThreeDigitsAfterAMarkAreDecimalsOnlyIfThatIsTheFilesDecimalMark) {
  for (const char* text : {"t_ms,rtt_ms\n0,23.456\n", "t_ms;rtt_ms\n0;23,456\n", "t_ms;rtt_ms\n0;23.456\n9;1.500\n",
                           "t_ms\trtt_ms\n0\t23,456\n9\t0,125\n", "t_ms,rtt_ms\n0,\"23,456\"\n9,\"1,5\"\n"}) {
    const Result<LinkRecording> recording = LinkRecording::parse(text);
    ASSERT_TRUE(recording) << recording.error().message;
    EXPECT_EQ(recording->rtt_at(0s), 23456us);
  }
  for (const char* text :
       {"t_ms;rtt_ms\n0;1.250\n9;80\n", "t_ms,rtt_ms\n0,\"1,250\"\n9,80\n", "t_ms\trtt_ms\n0\t1.250\n9\t1,5\n"}) {
    EXPECT_THAT(LinkRecording::parse(text).error().message, AllOf(HasSubstr("line 2: rtt_ms"), HasSubstr("thousands")));
  }
}

TEST(LinkText, AMistakeNamesItsKey) {
  const auto error_for = [](std::string_view text) { return LinkConfig::parse(text, nullptr).error().message; };
  EXPECT_THAT(error_for("rtt=100"), HasSubstr(R"("rtt": "100" is not a duration)"));
  EXPECT_THAT(error_for("loss=0.05"), HasSubstr("not a percentage"));
  EXPECT_THAT(error_for("loss=101%"), HasSubstr("not a percentage"));
  EXPECT_THAT(error_for("lag=5ms"), HasSubstr(R"("lag": not one of)"));
  EXPECT_THAT(error_for("rtt=1s,rtt=2s"), HasSubstr("twice"));
  EXPECT_THAT(error_for("burst=1s"), HasSubstr("needs loss"));
  EXPECT_EQ(*parse_duration(" 1.5m", 0s, 1h), 90s);
  EXPECT_EQ(*parse_duration("90d", 0s, 90 * 24h), 90 * 24h);
  EXPECT_EQ(error_for("rtt=61s"), R"("rtt": "61s" is not from 0s to 1m)");
  for (const char* key : {"rtt", "jitter", "loss", "burst", "duplicate", "reorder", "rate", "blackout"}) {
    for (const char* number : {"nan", "inf", "-1", "1e9", "99999999999999999999999999"}) {
      for (const char* unit : {"s", "%", "B/s", "s@1s"}) {
        EXPECT_THAT(error_for(fmt::format("{}={}{}", key, number, unit)), HasSubstr(key));
      }
    }
  }
}

struct Carried {
  int delivered = 0;
  int overtaken = 0;
  int gaps = 0;
  Distribution delay_ms;
};

/// Of 100,000 datagrams, 10 ms apart.
Carried carry(const LinkConfig& config) {
  Pipe pipe(config, 1);
  pipe.start({});
  Carried carried;
  int64_t newest = -1;
  for (int64_t number = 0; number < 100'100; ++number) {
    const Time now{number * 10ms};
    if (number < 100'000) pipe.put({}, std::bit_cast<std::array<uint8_t, 8>>(number), now);
    pipe.drain(now, [&](const Address&, Bytes bytes, Time arrived) {
      const auto sent = static_cast<int64_t>(BitReader(bytes).read_u64());
      ++carried.delivered;
      carried.overtaken += sent < newest ? 1 : 0;
      carried.gaps += sent > newest + 1 ? 1 : 0;
      newest = std::max(newest, sent);
      carried.delay_ms.add(to_milliseconds(arrived - Time{sent * 10ms}));
    });
  }
  return carried;
}

TEST(LinkModel, DoesWhatEachSettingSays) {
  const Carried jittery = carry(link("rtt=100ms,jitter=4ms"));
  EXPECT_NEAR(jittery.delay_ms.mean(), 50, 0.1);
  EXPECT_NEAR(jittery.delay_ms.max(), 54, 0.1);
  EXPECT_EQ(carry(link("rtt=100ms,jitter=40ms")).overtaken, 0);
  EXPECT_NEAR(carry(link("loss=5%")).delivered, 95000, 300);
  const Carried bursty = carry(link("loss=5%,burst=100ms"));
  EXPECT_NEAR(bursty.delivered, 95000, 700);
  EXPECT_NEAR(bursty.gaps, 500, 90);
  EXPECT_NEAR(carry(link("duplicate=1%")).delivered, 101000, 150);
  EXPECT_NEAR(carry(link("reorder=1%")).overtaken, 950, 150);
  EXPECT_EQ(carry(link("blackout=2s@10s")).delivered, 100000 - 200);
  EXPECT_NEAR(carry(link("rate=400B/s")).delivered, 50000, 50);
  const auto recorded = LinkConfig::parse(
      "file=x", [](const std::string&) { return std::string("t_ms,rtt_ms\n0,20\n500,30\n999,30\n"); });
  EXPECT_NEAR(carry(*recorded).delay_ms.mean(), 12.5, 0.01);
}

}  // namespace
}  // namespace reckon::testing
