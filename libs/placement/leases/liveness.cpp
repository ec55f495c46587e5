#include "placement/leases/liveness.h"

namespace reckon {
namespace {

/// A crash breaks the stream, so less doubt is left than when a server has only gone quiet.
constexpr Duration kDeadAfterUnlinked = 600ms;
constexpr Duration kDeadAfterSilent = 1500ms;

/// Of the servers that have probed it, and are still reporting.
struct Findings {
  bool answered = false;
  bool unanswered = false;
  size_t votes = 0;
  bool refused = false;
  /// Each client asks at several servers, so this is the most that any one has seen.
  uint32_t seekers = 0;
  // One of them has taken its address, was started after it fell silent, or is of release 1.0.0.
  bool has_its_address = false;
  bool started_since = false;
  bool gives_no_signs = false;
};

bool share_an_address(const v1::ServerStatus& one, const v1::ServerStatus& other) {
  const std::optional<Address> peer_address = from_message(one.peer_address());
  return addresses_of(one) == addresses_of(other) ||
         (peer_address && peer_address == from_message(other.peer_address()));
}

/// All of them, since the first to be struck off makes the rest a minority.
bool the_silent_were_idle(const FleetView& view) {
  return std::ranges::all_of(view.servers, [&](const auto& entry) {
    const v1::ServerRecord& server = entry.second;
    return !view.is_suspect(server) || (server.status().players() == 0 && server.heard_unix_ms() >= view.born_unix_ms);
  });
}

Findings ask_after(const FleetView& view, const v1::ServerRecord& suspect) {
  Findings found;
  for (const auto& [id, prober] : view.servers) {
    const auto probe = std::ranges::find(prober.probes(), suspect.status().id(), &v1::Probe::server);
    if (probe == prober.probes().end() || view.is_suspect(prober)) continue;
    found.answered |= probe->answered();
    if (probe->answered()) continue;
    found.unanswered = true;
    found.votes += probe->just_back() ? 0 : 1;
    found.refused |= probe->refused();
    found.seekers = std::max(found.seekers, probe->seekers());
    found.has_its_address |= share_an_address(prober.status(), suspect.status());
    found.started_since |=
        prober.status().first_linked_unix_ms() > std::max(suspect.heard_unix_ms(), view.born_unix_ms);
    found.gives_no_signs |= !probe->has_seekers();
  }
  return found;
}

}  // namespace

bool answers_probes(const FleetView& view, const v1::ServerRecord& server) { return ask_after(view, server).answered; }

bool is_dead(const FleetView& view, const v1::ServerRecord& server) {
  if (view.silence(server) < (server.linked() ? kDeadAfterSilent : kDeadAfterUnlinked)) return false;
  const Findings found = ask_after(view, server);
  if (found.answered || !found.unanswered) return false;
  if (found.refused || found.has_its_address || server.given_up() || 2 * found.seekers > server.status().players())
    return true;
  // Half of the fleet wins where no player can lose by it, or where no better sign can come.
  const size_t half_votes = found.started_since || found.gives_no_signs || the_silent_were_idle(view) ? 1 : 0;
  return found.votes > 0 && 2 * found.votes + half_votes > view.servers.size();
}

void give_up(Store& store, v1::ServerRecord server, Time now) {
  Transaction change;
  change.require(tables::server(server.status().id()), server.SerializeAsString());
  server.set_given_up(true);
  change.put(tables::server(server.status().id()), server.SerializeAsString(), tables::kServerLifetime);
  store.commit(change, now);
}

}  // namespace reckon
