#include <gmock/gmock.h>

#include "bazaar/game.h"
#include "lab/figures/byte_breakdown.h"
#include "support/scene.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

template <class Row>
Row row_named(const std::vector<Row>& rows, const std::string& name) {
  const auto row = std::ranges::find(rows, name, &Row::name);
  if (row == rows.end()) throw std::out_of_range("no row is named " + name);
  return *row;
}

/// Ten of the bazaar's traders.
struct TradingLab {
  explicit TradingLab(std::string_view link_text, SettingValues settings = {})
      : model(make_model(std::move(settings), bazaar::server_game())),
        lab(bazaar::server_game(), sodium_cipher(),
            {model, 10, *Casting::named(bazaar::server_game(), {"trade"}), link(link_text)}) {}

  ByteBreakdown measure(Duration duration) { return break_down(*model, lab.measure(duration)); }

  std::shared_ptr<const Model> model;
  Experiment lab;
};

TEST(ByteBreakdown, LeavesOnlyEachPacketsOverheadToTheRemainder) {
  // Nothing reliable is sent here, so nothing is sent twice.
  const auto lab = experiment({}, 30, {"wander", "strafe"}, "rtt=60ms");
  lab->network().run_for(2s);
  const RunResult result = lab->measure(5s);
  const ByteBreakdown bytes = break_down(lab->network().model(), result);

  double sum = sum_of(bytes.parts) + sum_of(bytes.messages) + sum_of(bytes.effects) + bytes.own_state;
  for (const auto& kind : bytes.kinds) sum += kind.motion + kind.framing + sum_of(kind.fields);
  EXPECT_NEAR(sum + bytes.remainder, result.per_bot_second(result.measured.down_bytes), 1e-6);
  const double for_each_packet = bytes.remainder / result.per_bot_second(result.measured.down_packets);
  EXPECT_THAT(for_each_packet, ::testing::DoubleNear(30, 5));
  EXPECT_GT(sum_of(bytes.kinds), 0.25 * bytes.total);
}

TEST(ByteBreakdown, ShowsWhatChangesAndNotWhatStays) {
  // Everything stays in view, since an entity that enters brings all its fields.
  TradingLab traders("rtt=60ms", {{"world.view_radius_m", 100.0}});
  traders.lab.admit_bots();
  traders.lab.network().run_for(2s);
  const ByteBreakdown bytes = traders.measure(10s);

  const auto player = row_named(bytes.kinds, "player");
  EXPECT_GT(player.motion, 100);
  EXPECT_GT(row_named(player.fields, "health").bytes_per_s, 5);
  EXPECT_EQ(row_named(player.fields, "stance").bytes_per_s, 0);
  EXPECT_EQ(row_named(bytes.kinds, "tower").bytes_per_s, 0);
  EXPECT_EQ(bytes.parts.front().name, "bag");
  EXPECT_EQ(row_named(bytes.parts, "receipts").bytes_per_s, 0);
  EXPECT_GT(row_named(bytes.messages, "say").bytes_per_s, 100);
  EXPECT_EQ(row_named(bytes.effects, "say").bytes_per_s, 0);
}

TEST(ByteBreakdown, GivesAMembersComponentsOneRow) {
  const auto model = make_model({}, bazaar::server_game());
  RunResult result{.connected = 1, .duration = 1s};
  result.measured.bits_down.kinds[bazaar::kTop].fields.fill(8);
  result.measured.bits_down.kinds[KindId::kPlayer].fields.fill(8);
  const ByteBreakdown bytes = break_down(*model, result);

  const auto top = row_named(bytes.kinds, "top");
  EXPECT_EQ(top.fields.size(), 2);
  EXPECT_EQ(row_named(top.fields, "rotation").bytes_per_s, 4);
  EXPECT_EQ(row_named(top.fields, "angular_velocity").bytes_per_s, 3);
  EXPECT_EQ(row_named(row_named(bytes.kinds, "player").fields, "target").bytes_per_s, 2);
}

TEST(ByteBreakdown, CountsAMessageOnceThroughLossAndNamesAnUnnamedTypeByItsNumber) {
  const auto measure = [](std::string_view link_text) {
    const auto lab = experiment({}, 4, {"idle"}, link_text);
    script().pending.emplace_back([](ZoneAccess& zone) {
      for (int count = 0; count < 100; ++count)
        zone.send(Recipients::all(), MessageType{700}, std::vector<uint8_t>(100));
      zone.show(Recipients::all(), MessageType{701}, std::vector<uint8_t>(50));
    });
    return break_down(lab->network().model(), lab->measure(10s));
  };
  const ByteBreakdown clean = measure("rtt=60ms");
  // Ten a second, each with up to 5 bytes of length and type.
  EXPECT_THAT(row_named(clean.messages, "700").bytes_per_s, ::testing::DoubleNear(1040, 10));
  EXPECT_THAT(row_named(clean.effects, "701").bytes_per_s, ::testing::DoubleNear(5.5, 0.5));
  EXPECT_EQ(row_named(measure("rtt=60ms,loss=10%,duplicate=10%").messages, "700").bytes_per_s,
            row_named(clean.messages, "700").bytes_per_s);
}

/// The server counts from its start, and so does this. Only what is on its way at the end differs.
struct BothEnds {
  explicit BothEnds(Experiment& lab) : result(lab.measure(30s)), bytes(break_down(lab.network().model(), result)) {
    for (const auto& kind : bytes.kinds)
      sent[kind.name] = result.per_bot_second(lab.network().host().stats().bits_by_kind[kind.id]) / 8;
  }

  RunResult result;
  ByteBreakdown bytes;
  std::map<std::string, double> sent;
};

TEST(ByteBreakdown, AgreesWithTheServersCountOfEachKindsRecords) {
  Experiment lab(test_game(), sodium_cipher(),
                 {make_model(), 10, *Casting::named(test_game(), {"fight"}), link("rtt=60ms")});
  const BothEnds ends(lab);
  for (const char* kind : {"player", "rocket"}) {
    const double sent = ends.sent.at(kind);
    EXPECT_GT(sent, 20) << kind;
    EXPECT_NEAR(row_named(ends.bytes.kinds, kind).bytes_per_s, sent, 0.005 * sent) << kind;
  }
}

TEST(ByteBreakdown, AgreesWithTheServerWhichCountsAPartWithItsKind) {
  TradingLab traders("rtt=60ms");
  const BothEnds ends(traders.lab);
  const double board = ends.sent.at("board");
  EXPECT_NEAR(row_named(ends.bytes.kinds, "board").bytes_per_s + row_named(ends.bytes.parts, "scores").bytes_per_s,
              board, 0.005 * board);
  double all = 0;
  for (const auto& [kind, sent] : ends.sent) all += sent;
  EXPECT_GT(all, 1000);
  EXPECT_NEAR(sum_of(ends.bytes.kinds) + sum_of(ends.bytes.parts), all, 0.005 * all);
}

}  // namespace
}  // namespace reckon::testing
