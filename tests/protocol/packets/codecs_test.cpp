#include <gtest/gtest.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

std::vector<InputCodes> random_inputs(const Layout& layout, Random& random, size_t count) {
  std::vector<InputCodes> inputs(count);
  arena::Controls controls;
  for (InputCodes& codes : inputs) {
    if (random.chance(0.6)) {
      controls = {random.between(-2, 2),
                  random.between(-1, 1),
                  {random.between(-400, 400), random.between(-90, 90)},
                  random.chance(0.1)};
    }
    codes = to_codes(layout, Input::of(controls));
  }
  return inputs;
}

TEST(InputCodec, TheNewestInputsThatFitReadBackExactly) {
  const auto model = make_model();
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::vector<InputCodes> inputs = random_inputs(model->input(), random, 1 + random.below(200));
    const Tick newest{static_cast<int64_t>(random.below(1'000'000)) + 1000};
    std::array<uint8_t, 1000> buffer{};
    BitWriter writer(buffer);
    write_inputs(writer, model->input(), true, newest, inputs);
    BitReader reader(writer.written());
    InputBatch batch;
    ASSERT_TRUE(read_inputs(reader, model->input(), newest - 300, batch)) << seed;
    EXPECT_TRUE(batch.wants_state);
    EXPECT_EQ(batch.last(), newest);
    EXPECT_GE(batch.inputs.size(), std::min<size_t>(inputs.size(), 60));
    EXPECT_TRUE(std::ranges::equal(batch.inputs, std::span(inputs).last(batch.inputs.size()))) << seed;
    EXPECT_EQ(to_codes(model->input(), from_codes(model->input(), inputs[0])), inputs[0]);
  }
}

TEST(InputCodec, NoBytesGiveAnInputOutsideItsDeclaredRange) {
  const auto model = make_model();
  SeededEntropy entropy(1);
  int accepted = 0;
  for (int attempt = 0; attempt < 20000; ++attempt) {
    const auto bytes = entropy.draw<std::array<uint8_t, 48>>();
    BitReader reader(bytes);
    InputBatch batch;
    if (!read_inputs(reader, model->input(), {1000}, batch)) continue;
    for (const InputCodes& codes : batch.inputs) {
      ++accepted;
      const auto controls = from_codes(model->input(), codes).as<arena::Controls>();
      ASSERT_LE(std::max(std::abs(controls.move_x), std::abs(controls.move_y)), 1);
      ASSERT_LE(std::abs(controls.aim.pitch), 90);
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(SegmentCodec, AnyMotionWithinReachReadsBackAsPackedAtAnyRadiusAndAge) {
  Random random(1);
  for (const double radius : {1.0, 20.0, 50.0, 300.0, 4096.0}) {
    const auto model = make_model({{"world.size_m", std::array{9000.0, 9000.0}}, {"world.view_radius_m", radius}});
    for (int i = 0; i < 4000; ++i) {
      const auto detail = static_cast<Detail>(i % 2);
      const SegmentFormat& format = model->format(KindId::kPlayer, detail);
      ASSERT_GT(format.reach_m(), radius * 1.1);
      const auto age = static_cast<int64_t>(random.below(kMaxAge + 1));
      const Vec3 origin = random.point_in({{}, {9000, 9000, 0}});
      const Vec3 reach{format.reach_m() - 0.3F, format.reach_m() - 0.3F, 0};
      const Vec3 velocity = random.point_in({{-25, -25, 0}, {25, 25, 0}});
      const Vec3 start = random.point_in({origin - reach, origin + reach}) - velocity * (static_cast<float>(age) / 30);
      const Motion exact{start + Vec3{0, 0, random.chance(0.5) ? 0 : random.between(0, 10)},
                         velocity,
                         {random.between(-180, 180), random.between(-90, 90)}};

      Motion rounded = exact;
      std::array<uint8_t, 32> buffer{};
      BitWriter writer(buffer);
      pack_motion(detail, age, format.pack(rounded)).write(writer);
      BitReader reader(buffer);
      const Segment read = read_motion(reader, *model, KindId::kPlayer, {500}, origin);
      ASSERT_EQ(read.start, Tick{500} - age);
      ASSERT_EQ(read.motion.position, rounded.position) << radius;
      ASSERT_EQ(read.motion.velocity, rounded.velocity);
      ASSERT_LT(turn_between(read.motion.aim, rounded.aim), 1e-3);
      ASSERT_LT(distance(rounded.position, exact.position), format.tolerance_m());
      ASSERT_LT(turn_between(rounded.aim, exact.aim), format.tolerance_deg());
    }
  }
}

}  // namespace
}  // namespace reckon::testing
