#include "authority/replication/view.h"

namespace reckon {
namespace {

constexpr uint32_t kMinPartSlots = 128;
/// This many snapshots is also the longest that a leave can wait.
constexpr uint32_t kMaxParts = 8;

}  // namespace

View::Part View::next_part(int64_t edition) {
  const auto count = static_cast<uint32_t>(slots.size());
  if (next_slot == 0) {
    parts = std::clamp(std::min(static_cast<uint32_t>(demand / 2), count / kMinPartSlots), 1U, kMaxParts);
    demand = 0;
    round_editions = round_began == 0 ? 1 : edition - round_began;
    round_began = edition;
  }
  const Part part{next_slot, std::min(next_slot + (count + parts - 1) / parts, count)};
  next_slot = part.end == count ? 0 : part.end;
  return part;
}

void View::note_demand(size_t wanted_bits, size_t room_bits) {
  demand += static_cast<float>(wanted_bits) / static_cast<float>(room_bits + 1);
}

}  // namespace reckon
