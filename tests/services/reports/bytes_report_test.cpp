#include <gmock/gmock.h>

#include "reports/bytes_report.h"
#include "support/programs/process.h"

namespace reckon::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(BytesReport, TheTableNestsItsRowsAndLeavesOutWhatRoundsToZero) {
  const ByteBreakdown bytes{
      .kinds = {{{0, "player", 50}, 30, 15, {{4, "health", 5}, {5, "stance", 0.01}}}, {{1, "door"}}},
      .parts = {{1, "背包", 100}},
      .messages = {{7, "7", 10}},
      .effects = {{1, "say", 0}},
      .own_state = 15,
      .remainder = 25,
      .total = 200};
  EXPECT_EQ(to_table(bytes, "bytes down"),
            "bytes down                          B/s a bot   share\n"
            "kinds                                    50.0   25.0%\n"
            "  player                                 50.0   25.0%\n"
            "    motion                               30.0   15.0%\n"
            "    field health                          5.0    2.5%\n"
            "    framing                              15.0    7.5%\n"
            "parts                                   100.0   50.0%\n"
            "  背包                                  100.0   50.0%\n"
            "messages                                 10.0    5.0%\n"
            "  7                                      10.0    5.0%\n"
            "own state                                15.0    7.5%\n"
            "remainder (headers, acks, resends)       25.0   12.5%\n"
            "total                                   200.0  100.0%\n");
}

TEST(BytesReport, ARunWithNoBytesHasNoShareThatIsNotANumber) {
  EXPECT_THAT(to_table(ByteBreakdown{}, "bytes down"), ContainsRegex("total +0.0 +0.0%"));
}

TEST(BytesReport, NamesStayText) {
  const std::string name = "</text>&\"{}\n\x1b[2J\xff\xEF\xBF\xBF";
  const ByteBreakdown bytes{.parts = {{1, name, 1}}, .total = 1};
  EXPECT_THAT(to_table(bytes, "bytes down"), HasSubstr("  </text>&\"{}  [2J?"));
  EXPECT_EQ(to_report(bytes)["parts"][0]["name"], name);
  BarChart chart = empty_bytes_chart();
  chart.sections.push_back(to_bars(bytes, "<run>"));
  EXPECT_THAT(chart.to_svg(), HasSubstr(">part &#60;/text&#62;&#38;&#34;{}  [2J?\?</text>"));
  EXPECT_THAT(chart.to_svg(), Not(HasSubstr("<run>")));
}

TEST(BytesReport, TheSmallestOfManyRowsShareOneBar) {
  ByteBreakdown bytes{.total = 5050};
  for (uint32_t id = 1; id <= 100; ++id) bytes.messages.push_back({id, std::to_string(id), static_cast<double>(id)});
  const std::vector<BarChart::Bar> bars = to_bars(bytes, "run").bars;
  ASSERT_EQ(bars.size(), 24);
  EXPECT_EQ(bars.front().label, "message 100");
  EXPECT_EQ(bars.back().label, "77 smaller rows");
  EXPECT_EQ(bars.back().value, 77 * 78 / 2);
}

TEST(BytesReport, TheLabGivesEachRunOfASweepATableAReportAndBars) {
  const Scratch scratch;
  std::vector<std::string> command =
      reckon({"lab", "--bots", "4", "--duration", "3s", "--behaviour", "trade", "--sweep", "game.slots=10,200",
              "--bytes", "--report", scratch.path("report.json"), "--plots", scratch.path("plots")});
  command.front() = std::filesystem::path(command.front()).replace_filename("bazaar");
  Process lab(command);
  ASSERT_EQ(lab.wait(), 0) << lab.err();

  const nlohmann::json runs = nlohmann::json::parse(read_file(scratch.path("report.json")))["runs"];
  ASSERT_EQ(runs.size(), 2);
  for (const nlohmann::json& run : runs) {
    const auto name = run["name"].get<std::string>();
    EXPECT_THAT(lab.out(), HasSubstr("bytes down: " + name + "  "));
    EXPECT_THAT(read_file(scratch.path("plots/bytes.svg")), HasSubstr(name + ": "));
    const nlohmann::json& bytes = run["down_bytes"];
    double sum = bytes["own_state_bytes_per_s"].get<double>() + bytes["remainder_bytes_per_s"].get<double>();
    for (const char* list : {"kinds", "parts", "messages", "effects"}) {
      for (const nlohmann::json& row : bytes[list]) sum += row["bytes_per_s"].get<double>();
    }
    EXPECT_NEAR(sum, run["down_bytes_per_s"].get<double>(), 0.2);
  }
  const auto largest_part = [](const nlohmann::json& run) { return run["down_bytes"]["parts"][0]; };
  EXPECT_EQ(largest_part(runs[1])["name"], "bag");
  EXPECT_LT(largest_part(runs[1])["bytes_per_s"], 2 * largest_part(runs[0])["bytes_per_s"].get<double>())
      << "a change to a bag that is twenty times as large costs much the same";
}

}  // namespace
}  // namespace reckon::testing
