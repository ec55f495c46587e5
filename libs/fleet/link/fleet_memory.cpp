#include "fleet/link/fleet_memory.h"

namespace reckon {
namespace {

constexpr Duration kMemory = 24h;
constexpr size_t kMaxBytes = 16 << 20;
/// About what one takes in memory, beside a result's own bytes.
constexpr size_t kEntryBytes = 512;
/// Each may cost the matchmaker a write, and the report must be answered in good time.
constexpr size_t kMemoriesPerReport = 128 * kEntryBytes;

}  // namespace

void FleetMemory::Past::write(v1::Memories& memories) const {
  if (result) {
    *memories.add_results() = *result;
  } else {
    *memories.add_successors() = successor;
  }
}

void FleetMemory::note_successor(const v1::Lease& lease, Time now) {
  const auto known = past_.find(lease.zone());
  if (known == past_.end() || (!known->second.result && known->second.successor.epoch() < lease.epoch()))
    keep(lease.zone(), {lease, std::nullopt, now, kEntryBytes});
}

// The result that watchers were told of is the one that stands.
void FleetMemory::note_result(const v1::MatchResult& result, Time now) {
  const auto known = past_.find(result.zone());
  if (known == past_.end() || !known->second.result || known->second.result->announced_unix_ms() == 0)
    keep(result.zone(), {{}, result, now, kEntryBytes + result.result().size()});
}

void FleetMemory::keep(uint64_t zone, Past past) {
  Past& kept = past_[zone];
  by_age_.erase({kept.noted, zone});
  bytes_ += past.bytes - kept.bytes;
  kept = std::move(past);
  by_age_.emplace(kept.noted, zone);
}

void FleetMemory::forget_old(Time now) {
  while (!by_age_.empty() && (bytes_ > kMaxBytes || now - by_age_.begin()->first > kMemory)) {
    bytes_ -= past_.extract(by_age_.begin()->second).mapped().bytes;
    by_age_.erase(by_age_.begin());
  }
}

bool FleetMemory::objects_to(const v1::Lease& lease) {
  const auto known = past_.find(lease.zone());
  const bool objects =
      known != past_.end() && (known->second.result || known->second.successor.epoch() > lease.epoch());
  if (objects) objections_.insert(lease.zone());
  return objects;
}

void FleetMemory::write_report(v1::LinkRequest& report) {
  for (const uint64_t zone : std::exchange(objections_, {})) {
    if (const auto known = past_.find(zone); known != past_.end()) known->second.write(*report.mutable_objections());
  }
  if (!telling_from_) return;
  v1::Memories& memories = *report.mutable_memories();
  if (*telling_from_ == 0) {
    memories.set_lists_fleet(directory_.fleet_hash() != 0);
    for (const auto& [id, server] : directory_.fleet()) server.write(*memories.add_servers());
  }
  auto next = past_.lower_bound(*telling_from_);
  for (size_t bytes = 0; next != past_.end() && bytes < kMemoriesPerReport; ++next) {
    next->second.write(memories);
    bytes += next->second.bytes;
  }
  memories.set_more(next != past_.end());
  then_from_ = memories.more() ? std::optional(next->first) : std::nullopt;
}

bool FleetMemory::on_answered(const v1::LinkResponse& answer, Time now) {
  for (const v1::MatchResult& result : answer.ended()) note_result(result, now);
  forget_old(now);
  telling_from_ = answer.wants_memories() ? std::optional<uint64_t>(0) : then_from_;
  then_from_.reset();
  return telling_from_.has_value();
}

}  // namespace reckon
