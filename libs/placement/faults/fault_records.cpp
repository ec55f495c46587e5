#include "placement/faults/fault_records.h"

#include <functional>
#include <ranges>

#include "placement/api_values.h"

namespace reckon {
namespace {

/// Beside those that have a state.
constexpr size_t kMaxFaults = 200;
constexpr size_t kMaxRecordingBytes = 64 << 20;

bool is_a_players(const v1::Fault& fault) { return fault.outcome() == v1::FAULT_OUTCOME_PLAYER_REMOVED; }
Duration lifetime_of(const v1::Fault& fault) {
  return fault.has_state() ? tables::kSetAsideLifetime : tables::kFaultLifetime;
}

/// Faults that have a state are never pushed out, so the older of them give up their recordings.
void trim_recordings_of_states(std::vector<v1::Fault>& oldest_first, Transaction& transaction) {
  size_t bytes = 0;
  for (v1::Fault& fault : std::views::reverse(oldest_first)) {
    if (!fault.has_state() || fault.recording_bytes() == 0) continue;
    bytes += fault.recording_bytes();
    if (bytes <= kMaxRecordingBytes / 2) continue;
    const Ref ref = tables::fault(fault.id());
    transaction.require(ref, fault.SerializeAsString());
    fault.clear_recording_bytes();
    transaction.put(ref, fault.SerializeAsString(), lifetime_of(fault));
    transaction.erase(tables::fault_recording(fault.id()));
  }
}

}  // namespace

std::vector<v1::Fault> read_faults(Store& store, Time now) {
  std::vector<v1::Fault> faults;
  for (const auto& [id, stored] : store.list(tables::kFaults, now)) faults.push_back(tables::parse<v1::Fault>(stored));
  std::ranges::sort(faults, {},
                    [](const v1::Fault& fault) { return std::pair(to_duration(fault.time()), fault.id()); });
  return faults;
}

Answer<v1::Fault> find_fault(Store& store, const std::string& field, const std::string& id, Time now) {
  const std::optional<std::string> stored = store.get_one(tables::fault(id), now);
  if (!stored) return Refusal{Refusal::Code::kNotFound, field + ": there is no such fault"};
  return tables::parse<v1::Fault>(stored);
}

void write_fault(Store& store, v1::Fault& fault, const std::string& recording, Transaction& transaction, Time now) {
  std::vector<v1::Fault> others = read_faults(store, now);
  if (!is_a_players(fault)) trim_recordings_of_states(others, transaction);
  size_t bytes = 0;
  size_t lasting_bytes = 0;
  for (const v1::Fault& other : others) {
    bytes += other.recording_bytes();
    if (other.has_state() || (is_a_players(fault) && !is_a_players(other))) lasting_bytes += other.recording_bytes();
  }
  const bool can_fit = lasting_bytes + recording.size() <= kMaxRecordingBytes;
  std::erase_if(others, std::mem_fn(&v1::Fault::has_state));
  // Players can cause faults of their own at will, so those go first, and never push out any other.
  const auto rest = std::ranges::stable_partition(others, is_a_players).begin();
  size_t count = others.size();
  for (auto other = others.begin(); other != (is_a_players(fault) ? rest : others.end()); ++other, --count) {
    if (count < kMaxFaults && (!can_fit || bytes + recording.size() <= kMaxRecordingBytes)) break;
    erase_fault(other->id(), transaction);
    bytes -= other->recording_bytes();
  }
  if (count >= kMaxFaults && is_a_players(fault)) return;

  if (!recording.empty() && bytes + recording.size() <= kMaxRecordingBytes) {
    fault.set_recording_bytes(recording.size());
    transaction.put(tables::fault_recording(fault.id()), recording, lifetime_of(fault));
  }
  transaction.put(tables::fault(fault.id()), fault.SerializeAsString(), lifetime_of(fault));
}

void erase_fault(const std::string& id, Transaction& transaction) {
  for (const Ref& ref : {tables::fault(id), tables::fault_recording(id), tables::set_aside(id)}) transaction.erase(ref);
}

}  // namespace reckon
