#include "fleet/faults/fault_log.h"

namespace reckon {
namespace {

constexpr size_t kMaxPlayerFaults = 32;
/// More than a server has zones.
constexpr size_t kMaxFaults = 4096;
constexpr size_t kMaxWaitingBytes = 32 << 20;
constexpr size_t kBytesPerReport = 1 << 20;
constexpr Duration kHoldBackFor = 5s;

}  // namespace

void FaultLog::add(Hook hook, v1::FaultReport fault, const std::function<std::vector<uint8_t>()>& record) {
  const Time now = clock_.now();
  ++stats_.rule_faults.of(hook);
  const bool is_contained = fault.kind() == v1::FAULT_KIND_THROW && !fault.player().empty();
  if (is_contained && !player_faults_.take(now)) return;
  fault.set_id(entropy_.draw<uint64_t>());
  fault.set_hook(std::string(kHookNames[static_cast<size_t>(hook)]));
  callbacks.log_fault(fault);
  if (!is_contained) stopped_[ZoneId{fault.lease().zone()}] = {fault.lease().epoch(), now};
  if (!keeps_recordings_ || unreported_.size() >= (is_contained ? kMaxPlayerFaults : kMaxFaults)) return;

  size_t waiting_bytes = 0;
  for (const v1::FaultReport& waiting : unreported_) waiting_bytes += waiting.recording().size();
  if (record && waiting_bytes < kMaxWaitingBytes && (!is_contained || player_recordings_.take(now))) {
    const std::vector<uint8_t> file = record();
    fault.set_recording(file.data(), file.size());
  }
  // A dying server gets to send only one report.
  const bool is_fatal = fault.kind() == v1::FAULT_KIND_CRASH || fault.kind() == v1::FAULT_KIND_HANG;
  is_fatal ? unreported_.push_front(std::move(fault)) : unreported_.push_back(std::move(fault));
}

bool FaultLog::holds_back(const v1::Lease& lease) const {
  const auto stopped = stopped_.find(ZoneId{lease.zone()});
  return stopped != stopped_.end() && stopped->second.epoch == lease.epoch();
}

void FaultLog::write_report(v1::LinkRequest& report) {
  size_t bytes = 0;
  for (being_reported_ = 0; being_reported_ < unreported_.size() && bytes < kBytesPerReport; ++being_reported_)
    bytes += (*report.add_faults() = unreported_[being_reported_]).ByteSizeLong();
}

void FaultLog::on_answered() {
  unreported_.erase(unreported_.begin(),
                    unreported_.begin() + static_cast<ptrdiff_t>(std::exchange(being_reported_, 0)));
  if (unreported_.empty())
    std::erase_if(stopped_, [&](const auto& zone) { return clock_.now() - zone.second.at > kHoldBackFor; });
}

}  // namespace reckon
