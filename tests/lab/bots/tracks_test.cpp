#include <gmock/gmock.h>

#include "lab/bots/tracks.h"
#include "lab/network/link_config.h"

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

}  // namespace
}  // namespace reckon::testing
