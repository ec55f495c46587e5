#include <fmt/format.h>
#include <gmock/gmock.h>

#include "lab/figures/plot.h"
#include "support/scene.h"
#include "text/units.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;

TEST(TrackFile, ReadsTheSameHoweverItWasSaved) {
  for (const std::string_view text : {
           "track,t_ms,x,y,z,yaw_deg,pitch_deg\n1,0,1.5,2,0,90,0\n1,500,2.5,-2,0,100,10\n",
           "track,t_ms,x,y,z,yaw_deg,pitch_deg\r\n1,0,1.5,2,0,90,0\r\n\r\n,,,,,,\r\n1,500,2.5,-2,0,100,10",
           "Match of the day\n\nTrack;T ms;X;Y;Yaw deg;Pitch_deg\n1;0;1,5;2;90;0\n1;500;2,5;-2;100;10\n",
           "\"pitch_deg\", \"yaw_deg\",y,x,t_ms,track,note\n0,90,2,\"1,5\",1000,a,\"say \"\"hi\"\",\nthen "
           "go\"\n10,460,-2,2.5e0,1500,a\n",
           "# "
           "exported\rtrack\tt_ms\tx\ty\tyaw_deg\tpitch_deg\r1\t0\t+1.5\t2\t90\t0\r2\t0\t0\t0\t0\t0\r1\t500\t2."
           "5\t\u22122\t100\t10\r",
       }) {
    const Result<Tracks> tracks = parse_tracks(text);
    ASSERT_TRUE(tracks) << tracks.error().message;
    ASSERT_EQ(tracks->size(), 1);
    size_t cursor = 0;
    const Track::Sample middle = tracks->front().at(0.25, cursor);
    EXPECT_EQ(middle.position, (Vec3{2, 0, 0})) << text;
    EXPECT_EQ(middle.aim, (Aim{95, 5})) << text;
  }
}

TEST(TrackFile, AMistakeNamesItsLineAndColumn) {
  const std::string header = "track,t_ms,x,y,yaw_deg,pitch_deg\n1,0,0,0,0,0\n";
  const auto error_for = [](const std::string& text) { return parse_tracks(text).error().message; };
  EXPECT_EQ(error_for(header + "1,33,abc,0,0,0"), R"(line 3: x "abc" is not a number)");
  EXPECT_THAT(error_for(header + "1,33,nan,0,0,0"), HasSubstr("line 3: x"));
  EXPECT_THAT(error_for(header + "1,33,0,0,0"), HasSubstr("line 3: pitch_deg"));
  EXPECT_THAT(error_for(header + "1,33,0,5,0,0,0"), HasSubstr("line 3: 7 cells"));
  EXPECT_THAT(error_for(header + "1,\"1,250\",0,0,0,0"), HasSubstr("thousands separator"));
  EXPECT_THAT(error_for(header + "1,0,0,0,0,0"), HasSubstr("line 3: t_ms \"0\" is not later"));
  EXPECT_THAT(error_for(header + "1,1e-300,0,0,0,0"), HasSubstr("is not later"));
  EXPECT_EQ(error_for("track,t_ms,x,y,yaw_deg\n"), "line 1: the header lacks pitch_deg");
  EXPECT_THAT(LinkRecording::parse("t_ms,rtt_ms\n0,5\n#DIV/0!,5").error().message, HasSubstr("line 3: t_ms"));
  EXPECT_THAT(error_for(""), HasSubstr("no header"));
  EXPECT_THAT(error_for(header), HasSubstr("no track"));
}

TEST(TrackFile, AQuoteThatIsNotClosedDoesNotSwallowTheRowsAfterIt) {
  const std::string rows = "track,t_ms,x,y,yaw_deg,pitch_deg,note\n1,0,0,0,0,0\n1,1,0,0,0,0,\"oops\n1,2,0,0,0,0\n";
  EXPECT_EQ(parse_tracks("\"A title\n" + rows).error().message, "line 4: the quote in cell 7 is not closed");
  EXPECT_EQ(LinkRecording::parse("t_ms,rtt_ms\n" + std::string(70000, ',')).error().message,
            "line 2: it is longer than 64 KiB");
}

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

TEST(Lab, TheSameSeedGivesTheSameRunAndAnotherDoesNot) {
  const auto trace = [](uint64_t seed) {
    const auto lab = experiment({}, 8, {"fight", "wander"}, "rtt=100ms,jitter=20ms,loss=5%,reorder=2%", seed);
    std::string text;
    lab->on_row = [&](const TraceRow& row) {
      text += fmt::format("{} {} {};", row.client.position.x, row.zone.position.y, row.sent);
    };
    const RunResult result = lab->measure(10s);
    return text + std::to_string(result.measured.down_bytes);
  };
  EXPECT_EQ(trace(1), trace(1));
  EXPECT_NE(trace(1), trace(2));
}

TEST(Lab, BotsFollowATrackThatIsLargerThanTheWorldAndTheTraceCountsEveryPacket) {
  std::string text = "track,t_ms,x,y,yaw_deg,pitch_deg\n";
  for (int step = 0; step < 600; ++step)
    text += fmt::format("1,{},{},{},{},0\n", step * 35, step * 0.3, 2 * std::sin(step / 9.0), step);
  Experiment lab(test_game(), sodium_cipher(),
                 {make_model(), 10, Casting::following(*parse_tracks(text)), link("rtt=100ms")});
  lab.admit_bots();
  int rows = 0;
  int sent = 0;
  lab.on_row = [&](const TraceRow& row) { ++rows, sent += row.sent; };
  const RunResult result = lab.measure(60s);
  EXPECT_LT(result.measured.track_error_m.quantile(0.95), 0.3);
  EXPECT_NEAR(result.measured.speed_mps.mean(), 9.6, 0.4);
  EXPECT_EQ(rows, 10 * 60 * 30);
  EXPECT_NEAR(sent, result.measured.up_packets, 20);
}

TEST(Plot, KeepsTextAsText) {
  const std::string svg = Plot{"<script>", "a & b", "y", false, {{"one", {{1, 2, "</text>"}}}}}.to_svg();
  EXPECT_THAT(svg, HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(svg, HasSubstr("a &#38; b"));
  EXPECT_THAT(svg, HasSubstr("&#60;/text&#62;"));
}

}  // namespace
}  // namespace reckon::testing
