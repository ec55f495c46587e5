#include <gtest/gtest.h>

#include "protocol/model/schema_check.h"
#include "protocol/packets/inputs.h"
#include "protocol/packets/snapshot.h"

namespace reckon::testing {
namespace {

class WideRange : public ::testing::Test {
 protected:
  struct Counter {
    int32_t count = 0;
  };
  struct Counted {
    Vec3 position;
    int32_t count = 0;
  };

  static Schema schema_with(Range range) {
    Schema schema;
    schema.input<Counter>().integer(1, "count", &Counter::count, range);
    schema.player<Counted>().position(1, &Counted::position, {0, 1, 0.01}).integer(2, "count", &Counted::count, range);
    return schema;
  }

  /// As its viewers get it.
  static int32_t seen(Range range, int32_t count) {
    const Layout layout(schema_with(range).kinds.front());
    std::array<uint8_t, 64> buffer{};
    BitWriter out(buffer);
    const std::array codes{layout.fields().back().code(State::of(Counted{{}, count}))};
    write_fields(out, layout, Standing::kStranger, layout.visible_to(Standing::kStranger), codes);
    BitReader in(out.written());
    State state;
    read_fields(in, layout, state, [](size_t) {});
    return state.as<Counted>().count;
  }

  static void expect_inputs_arrive(Range range, const std::vector<int32_t>& counts) {
    const Layout layout(schema_with(range).controls);
    std::vector<InputCodes> sent;
    sent.reserve(counts.size());
    for (const int32_t count : counts) sent.push_back(to_codes(layout, Input::of(Counter{count})));
    std::array<uint8_t, 256> buffer{};
    BitWriter out(buffer);
    write_inputs(out, layout, false, Tick{100}, sent);
    BitReader in(out.written());
    InputBatch batch;
    ASSERT_TRUE(read_inputs(in, layout, Tick{100}, batch));
    std::vector<int32_t> arrived;
    arrived.reserve(counts.size());
    for (const InputCodes& codes : batch.inputs) arrived.push_back(from_codes(layout, codes).as<Counter>().count);
    EXPECT_EQ(arrived, counts);
  }
};

TEST_F(WideRange, AnyOfFewerThanTwoToThe31StepsIsAcceptedAndItsEndsCrossTheWire) {
  for (const auto& [min, max] :
       {std::pair{0, INT32_MAX - 1}, {0, INT32_MAX}, {INT32_MIN, -1}, {-(1 << 30), (1 << 30) - 1}}) {
    const Range range{static_cast<double>(min), static_cast<double>(max)};
    EXPECT_FALSE(check_schema(schema_with(range))) << min << " to " << max;
    for (const int32_t count : {min, min + 1, max - 1, max}) EXPECT_EQ(seen(range, count), count);
    expect_inputs_arrive(range, {max, min, max, max - 1, min + 1});
  }
}

TEST_F(WideRange, OneStepMoreIsRefused) {
  for (const Range range : {Range{-1, INT32_MAX}, {INT32_MIN, 0}, {INT32_MIN, INT32_MAX}, {0.4, INT32_MAX + 0.6}}) {
    EXPECT_TRUE(check_schema(schema_with(range))) << range.min << " to " << range.max;
  }
}

TEST_F(WideRange, AnEndThatRoundsPastTheLargestIntegerKeepsItsSign) {
  const Range range{INT32_MIN, INT32_MAX, 10};
  EXPECT_EQ(seen(range, INT32_MAX), INT32_MAX);
  EXPECT_EQ(seen(range, INT32_MIN), INT32_MIN);
}

}  // namespace
}  // namespace reckon::testing
