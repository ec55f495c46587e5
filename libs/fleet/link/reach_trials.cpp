#include "fleet/link/reach_trials.h"

namespace reckon {
namespace {

/// Its own players may be just about to arrive.
constexpr Duration kDoubtedFor = 3s;
constexpr Duration kTrialTime = 3s;
constexpr Duration kRetryAfter = 30s;
constexpr size_t kTesters = 4;

}  // namespace

void ReachTrials::on_answered(const v1::LinkResponse& answer, Time now) {
  std::erase_if(due_, [&](const auto& due) { return std::ranges::count(answer.doubted(), due.first) == 0; });
  for (const std::string& server : answer.doubted()) due_.try_emplace(server, now + kDoubtedFor);
  if (now < ends_) return;
  if (!host_.errands().try_out.empty()) conclude();
  const auto next = std::ranges::min_element(due_, {}, [](const auto& due) { return due.second; });
  if (next == due_.end() || now < next->second) return;
  next->second = now + kRetryAfter;
  begin(next->first, now);
}

void ReachTrials::begin(const std::string& server, Time now) {
  std::vector<PlayerId> players;
  for (const auto& [id, hosted] : host_.zones()) {
    for (const auto& session : hosted->zone().sessions()) {
      if (session->has_player() && session->is_attended(now)) players.push_back(session->admission.player);
    }
  }
  if (players.empty()) return;
  ClientErrands& errands = host_.errands();
  for (size_t i = 0; i < kTesters; ++i) errands.testers.insert(players[turns_++ % players.size()]);
  errands.try_out = server;
  ++errands.version;
  ends_ = now + kTrialTime;
}

void ReachTrials::conclude() {
  ClientErrands& errands = host_.errands();
  const ServerInfo* server = host_.directory().server(std::exchange(errands.try_out, ""));
  const std::set<PlayerId> testers = std::exchange(errands.testers, {});
  ++errands.version;
  if (server == nullptr) return;
  size_t failed = 0;
  for (const auto& [id, hosted] : host_.zones()) {
    for (const PlayerId player : testers) {
      const Session* session = hosted->zone().session_of(player);
      if (session == nullptr || !session->is_attended(ends_)) continue;
      if (std::ranges::count(session->reach.connected, server->key()) > 0) return;
      ++failed;
    }
  }
  if (failed >= kLeastClients) note_unreached(server->id);
}

void ReachTrials::note_unreached(const std::string& server) {
  if (unreached_.insert(server).second) callbacks_.log({true, "clients cannot reach a server", {}, server});
}

void ReachTrials::write_report(v1::LinkRequest& report) {
  for (const std::string& server : std::exchange(unreached_, {})) report.add_unreached(server);
}

}  // namespace reckon
