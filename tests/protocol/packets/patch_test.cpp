#include "protocol/packets/patch.h"

#include <gtest/gtest.h>

#include "protocol/packets/part_messages.h"
#include "reckon/random.h"

namespace reckon {
namespace {

std::vector<uint8_t> noise(Random& random, size_t size, uint32_t alphabet = 256) {
  std::vector<uint8_t> bytes(size);
  for (uint8_t& byte : bytes) byte = random.below(alphabet);
  return bytes;
}

size_t size_on_the_wire(const Patch& patch) {
  size_t size = SIZE_MAX;
  (void)pack_message(
      PartChange{.patch = patch}, [](BitWriter&) {}, [&](Bytes bytes) { return size = bytes.size(), true; });
  return size;
}

TEST(Patch, MakesWhatWasWantedAndIsNeverMuchLonger) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const uint32_t alphabet = 1U << random.below(9);
    const std::vector<uint8_t> old = noise(random, random.below(trial % 3 == 0 ? 40 : Patch::kMaxBytes), alphabet);
    std::vector<uint8_t> wanted;
    for (uint64_t pieces = random.below(trial % 5 == 0 ? 1500 : 6); pieces > 0; --pieces) {
      const size_t from = random.below(old.size() + 1);
      const Bytes kept = Bytes(old).subspan(from, random.below(std::min<size_t>(old.size() - from, 9000 / pieces) + 1));
      const std::vector<uint8_t> added = noise(random, random.below(9), alphabet);
      for (const Bytes piece : {kept, Bytes(added)}) wanted.insert(wanted.end(), piece.begin(), piece.end());
    }
    wanted.resize(std::min(wanted.size(), Patch::kMaxBytes));
    const Patch patch = Patch::between(old, wanted);
    ASSERT_EQ(patch.applied_to(old), wanted) << trial;
    ASSERT_LE(size_on_the_wire(patch), wanted.size() + 24) << trial;
  }
}

TEST(Patch, OfChangesThatLieFarApartHoldsOnlyThose) {
  Random random(2);
  const std::vector<uint8_t> old = noise(random, 8000);
  std::vector<uint8_t> wanted = old;
  ++wanted[4000];
  std::rotate(wanted.begin() + 100, wanted.begin() + 140, wanted.end());
  wanted.insert(wanted.begin() + 7000, 5, 0);
  EXPECT_LT(size_on_the_wire(Patch::between(old, wanted)), 100);
}

TEST(Patch, ThatDoesNotFitIsRefused) {
  const std::vector<uint8_t> old(Patch::kMaxBytes);
  for (const Patch& patch : {Patch{{{1, 0, 0}}}, Patch{{{0, UINT32_MAX, 2}}}, Patch{{{0, 1, Patch::kMaxBytes}}},
                             Patch{{{0, 0, Patch::kMaxBytes}}, {1}}})
    EXPECT_FALSE(patch.applied_to(old));
}

}  // namespace
}  // namespace reckon
