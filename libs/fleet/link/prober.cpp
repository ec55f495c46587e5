#include "fleet/link/prober.h"

namespace reckon {
namespace {

/// A machine may send only one refusal a second.
constexpr Duration kRefusalHoldsFor = 1500ms;
constexpr Duration kOutOfTouchAfter = 3s;
/// When a network is mended, not all of it works at once.
constexpr Duration kTimeToComeBack = 10s;

}  // namespace

void Prober::on_answered(const v1::LinkResponse& answer, Time now) {
  if (now - std::exchange(answered_, now).value_or(now) > kOutOfTouchAfter) came_back_ = now;
  std::erase_if(probes_, [&](const auto& probe) { return std::ranges::count(answer.probe(), probe.first) == 0; });
  for (const std::string& server : answer.probe()) probes_.try_emplace(server);
  host_.seekers().review([&](const std::string& id) { return probes_.contains(id) && probes_[id].answered != true; },
                         now);
}

bool Prober::update(Time now) {
  bool changed = false;
  for (auto& [server, probe] : probes_) {
    const std::optional<bool> latest = host_.peers().probe(server, now);
    changed |= latest && std::exchange(probe.answered, latest) != latest;
  }
  return changed;
}

void Prober::write_report(v1::LinkRequest& report, Time now) const {
  for (const auto& [server, probe] : probes_) {
    if (!probe.answered) continue;
    v1::Probe& reported = *report.add_probes();
    reported.set_server(server);
    reported.set_answered(*probe.answered);
    reported.set_refused(now - probe.refused < kRefusalHoldsFor);
    reported.set_just_back(now - came_back_ < kTimeToComeBack);
    reported.set_seekers(host_.seekers().count_for(server));
  }
}

bool Prober::is_in_doubt() const {
  return std::ranges::any_of(probes_, [](const auto& probe) { return probe.second.answered != true; });
}

std::vector<Address> Prober::unanswered() const {
  std::vector<Address> addresses;
  for (const auto& [server, probe] : probes_) {
    const ServerInfo* info = probe.answered != true ? host_.directory().server(server) : nullptr;
    if (info != nullptr) addresses.push_back(info->peer_address);
  }
  return addresses;
}

void Prober::note_refused(const Address& address, Time now) {
  for (auto& [server, probe] : probes_) {
    const ServerInfo* info = host_.directory().server(server);
    if (info != nullptr && info->peer_address == address) probe.refused = now;
  }
}

}  // namespace reckon
