#include "protocol/packets/patch.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace reckon {
namespace {

/// A step takes fewer bytes than this, so a patch is never much longer than what it makes.
constexpr size_t kBlock = 16;
constexpr unsigned kHashBits = 12;
static_assert(Patch::kMaxBytes / kBlock <= Patch::kMaxSteps);

size_t hash_block(Bytes block) {
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), block.data(), kBlock);
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  return static_cast<size_t>((words[0] * kOdd + words[1]) * kOdd >> (64 - kHashBits));
}

}  // namespace

Patch Patch::between(Bytes old, Bytes wanted) {
  // Where each block of the old bytes ends, by its hash.
  std::array<uint16_t, size_t{1} << kHashBits> ends{};
  for (size_t at = 0; at + kBlock <= old.size(); at += kBlock) ends[hash_block(old.subspan(at))] = at + kBlock;

  Patch patch;
  size_t done = 0;
  size_t old_done = 0;
  for (size_t at = 0; at + kBlock <= wanted.size();) {
    const auto run_from = [&](size_t from) {
      const Bytes rest = old.subspan(std::min(from, old.size()));
      return static_cast<size_t>(std::ranges::mismatch(rest, wanted.subspan(at)).in1 - rest.begin());
    };
    // Most changes leave the rest where it was.
    size_t from = old_done + (at - done);
    size_t run = run_from(from);
    if (run < kBlock) run = run_from(from = ends[hash_block(wanted.subspan(at))] - kBlock);
    if (run < kBlock) {
      ++at;
      continue;
    }
    for (; at > done && from > 0 && old[from - 1] == wanted[at - 1]; ++run) --at, --from;
    patch.steps.push_back({static_cast<uint32_t>(at - done), static_cast<uint32_t>(from), static_cast<uint32_t>(run)});
    patch.bytes.insert(patch.bytes.end(), wanted.data() + done, wanted.data() + at);
    done = at += run;
    old_done = from + run;
  }
  patch.bytes.insert(patch.bytes.end(), wanted.data() + done, wanted.data() + wanted.size());
  return patch;
}

std::optional<std::vector<uint8_t>> Patch::applied_to(Bytes old) const {
  std::vector<uint8_t> made;
  Bytes rest = bytes;
  const auto add = [&](Bytes more) { made.insert(made.end(), more.begin(), more.end()); };
  for (const auto [added, from, copied] : steps) {
    if (added > rest.size() || from > old.size() || copied > old.size() - from || made.size() > kMaxBytes)
      return std::nullopt;
    add(rest.first(added));
    add(old.subspan(from, copied));
    rest = rest.subspan(added);
  }
  add(rest);
  return made.size() <= kMaxBytes ? std::optional(std::move(made)) : std::nullopt;
}

}  // namespace reckon
