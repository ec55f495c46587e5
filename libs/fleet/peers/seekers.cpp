#include "fleet/peers/seekers.h"

#include <algorithm>

namespace reckon {
namespace {

/// A client whose address changes has found its own server again by then.
constexpr Duration kLeastSilence = 1200ms;
constexpr Duration kSeekerMemory = 500ms;
/// One that stops asking after this long has most likely given up. It still counts, for a matchmaker that was away.
constexpr Duration kGivesUpAfter = 8s;
constexpr Duration kLostSeekerMemory = 1h;
constexpr size_t kMaxSeekers = 1 << 16;

}  // namespace

void Seekers::note(PlayerId player, ZoneId zone, Duration silence, Time now) {
  if (on_seeker) on_seeker(zone, player);
  if (silence < kLeastSilence || (latest_.size() >= kMaxSeekers && !latest_.contains(player))) return;
  latest_[player] = {zone, now + (silence < kGivesUpAfter ? kSeekerMemory : kLostSeekerMemory)};
}

void Seekers::forget_old(Time now) {
  std::erase_if(latest_, [&](const auto& seeker) { return now > seeker.second.until; });
}

void Seekers::review(const std::function<bool(const std::string&)>& is_missing, Time now) {
  std::erase_if(latest_, [&](const auto& seeker) {
    const Directory::Entry* entry = directory_.find(seeker.second.zone);
    if (entry != nullptr && !is_missing(entry->server)) return true;
    directory_.look_up(seeker.second.zone, now);
    return false;
  });
}

uint32_t Seekers::count_for(const std::string& server) const {
  return std::ranges::count_if(latest_, [&](const auto& seeker) {
    const Directory::Entry* entry = directory_.find(seeker.second.zone);
    return entry != nullptr && entry->server == server;
  });
}

}  // namespace reckon
