#include <gtest/gtest.h>

#include "reckon/random.h"
#include "wire/bits.h"
#include "wire/histogram.h"
#include "wire/quantiser.h"
#include "wire/sequence.h"

namespace reckon {
namespace {

TEST(Bits, AnyMixOfValuesReadsBackFromABufferOfExactlyItsSize) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    struct Item {
      bool is_number;
      uint64_t value;
      unsigned width;
    };
    std::vector<Item> items(random.below(40));
    size_t total = 0;
    for (Item& item : items) {
      item.is_number = random.chance(0.5);
      item.width = random.below(item.is_number ? 12 : kMaxBitsAtOnce + 1);
      item.value = low_bits(random.next(), item.is_number ? random.below(33) : item.width);
      total += item.is_number ? number_bits(item.value, item.width) : item.width;
    }
    std::vector<uint8_t> buffer((total + 7) / 8);
    BitWriter writer(buffer);
    for (const auto& [is_number, value, width] : items) {
      is_number ? writer.write_number(value, width) : writer.write(value, width);
    }
    ASSERT_TRUE(writer.ok()) << "seed " << seed;
    ASSERT_LT(writer.bits_left(), 8) << "seed " << seed;
    BitReader reader(buffer);
    for (const auto& [is_number, value, width] : items) {
      ASSERT_EQ(is_number ? reader.read_number(width) : reader.read(width), value) << "seed " << seed;
    }
    ASSERT_TRUE(reader.ok());
  }
}

TEST(Bits, TheLargestNumberSurvivesEveryOrder) {
  for (unsigned order = 0; order < 12; ++order) {
    std::array<uint8_t, 16> buffer{};
    BitWriter(buffer).write_number(UINT32_MAX, order);
    EXPECT_EQ(BitReader(buffer).read_number(order), UINT32_MAX) << order;
  }
}

TEST(Bits, GoingPastTheEndFailsAndStaysFailed) {
  std::array<uint8_t, 2> buffer{0xFF, 0xFF};
  BitReader reader(buffer);
  EXPECT_EQ(reader.read(17), 0);
  EXPECT_EQ(reader.read(1), 0);
  EXPECT_FALSE(reader.ok());

  BitWriter writer(buffer);
  writer.write(0, 17);
  writer.write(0, 1);
  EXPECT_FALSE(writer.ok());
}

TEST(Bits, ARunOfZerosIsNoNumber) {
  const std::array<uint8_t, 32> zeros{};
  BitReader reader(zeros);
  reader.read_number();
  EXPECT_FALSE(reader.ok());
}

TEST(Sequence, WidensToTheNearestAcrossEveryWrap) {
  for (const int64_t reference :
       {int64_t{0}, int64_t{65535}, int64_t{65536}, int64_t{1} << 32, int64_t{54'000'000'000}}) {
    for (const int64_t offset : {-32768, -1, 0, 1, 32767}) {
      EXPECT_EQ(widen(static_cast<uint16_t>(reference + offset), reference), reference + offset);
    }
  }
}

TEST(Quantiser, KeepsZeroExactAndEveryValueWithinHalfAStep) {
  const Quantiser quantiser(-1, 3, 0.3);
  EXPECT_EQ(quantiser.value(quantiser.code(0)), 0);
  EXPECT_EQ(quantiser.value(quantiser.code(std::nan(""))), 0);
  EXPECT_EQ(quantiser.code(1e30), quantiser.largest());
  EXPECT_EQ(quantiser.code(-1e30), 0);
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const double value = random.between(-1, 3);
    EXPECT_NEAR(quantiser.value(quantiser.code(value)), value, 0.1501);
  }
}

TEST(Histogram, CountsABoundInItsOwnBucketAsPrometheusDoes) {
  static constexpr std::array kBounds = {1.0, 2.0};
  Histogram histogram(kBounds);
  for (const double value : {1.0, 1.5, 2.0, 9.0}) histogram.add(value);
  EXPECT_TRUE(std::ranges::equal(histogram.counts(), std::array{1, 2, 1}));
  EXPECT_DOUBLE_EQ(histogram.quantile(0.5), 1.5);
  EXPECT_DOUBLE_EQ(histogram.sum(), 13.5);
}

}  // namespace
}  // namespace reckon
