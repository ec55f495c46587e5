#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <vector>

#include "placement/leases/moving.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {

/// The faults that a journal is to survive, for the servers of one zone, drawn from a seed.
class Mishaps {
 public:
  static constexpr Duration kLongest = 4s;

  Mishaps(Cluster& cluster, Random& random)
      : cluster_(cluster),
        random_(random),
        zone_(world_zone(0, random.below(cluster.model().config().world.cell_count()))),
        victims_{cluster.owner_of(zone_), cluster.standby_of(zone_)} {
    if (random_.chance(0.5)) begin_a_move();
  }

  /// Returns once they have all been mended.
  void befall(int faults) {
    std::vector<std::function<void()>> repairs;
    for (int i = 0; i < faults; ++i) {
      repairs.push_back(inject(*victims_[random_.below(victims_.size())]));
      cluster_.run(from_seconds(random_.between(0.01F, random_.chance(0.6) ? 0.9F : to_seconds(kLongest) / faults)));
    }
    note("the faults are over");
    for (const auto& repair : repairs) repair();
    for (Cluster::Server* server : stopping_) {
      cluster_.run_until([&] { return !server->node || !server->node->is_terminating(); }, 21s);
      if (!server->node) server->start();
    }
  }

 private:
  void note(const std::string& what) {
    cluster_.log.push_back(fmt::format("{} ms: == {}", unix_ms(cluster_.now()) % 1'000'000, what));
  }

  /// Returns at any point of it, and most often while the zone stands still or just after.
  void begin_a_move() {
    const Answer<v1::Lease> successor =
        request_move(*cluster_.replica, static_cast<uint64_t>(zone_), "", cluster_.now());
    if (!successor) return;
    note(fmt::format("zone {} is to move to {}", cell_of(zone_), successor->server()));
    victims_.push_back(&*std::ranges::find(cluster_.servers, successor->server(), &Cluster::Server::id));
    const HostedZone* hosted = nullptr;
    const auto is_frozen = [&] {
      return (hosted = victims_[0]->node->host().find(zone_)) == nullptr || hosted->is_frozen();
    };
    if (cluster_.run_until(is_frozen, from_seconds(random_.between(0, 1.5F))) > 0s)
      cluster_.run(5ms * random_.below(8));
  }

  /// Returns what ends it.
  std::function<void()> inject(Cluster::Server& server) {
    if (!server.node) return [] {};
    const auto restart = [&server] {
      server.unplugged = false;
      if (!server.node) server.start();
    };
    const auto set = [&](const std::string& what, auto& setting, auto value) -> std::function<void()> {
      note(server.id() + what);
      setting = value;
      return [&setting] { setting = {}; };
    };
    switch (random_.below(9)) {
      case 0:
      case 1:
        server.unplugged = random_.chance(0.3);
        note(server.id() + (server.unplugged ? " is lost with its machine" : " is killed"));
        server.crash();
        return restart;
      case 2:
        return set(" hangs", server.paused, true);
      case 3:
        return set(" is offline", server.offline, true);
      case 4: {
        const Cluster::Server* other = victims_[random_.below(victims_.size())];
        return set(" does not hear " + other->id(), server.deaf_to, other);
      }
      case 5:
        return set(" hears its peers late", server.peer_delay, from_seconds(random_.between(0.05F, 1)));
      case 6:
        note("datagrams between servers are lost and shuffled");
        cluster_.peer_loss = random_.between(0.02F, 0.3F);
        cluster_.peer_jitter = 30ms;
        return [this] { cluster_.peer_loss = 0, cluster_.peer_jitter = {}; };
      case 7:
        return set(" is cut from the matchmaker", server.cut_from_matchmaker, true);
      default:
        note("SIGTERM to " + server.id());
        server.node->terminate(20s);
        stopping_.push_back(&server);
        return [] {};
    }
  }

  Cluster& cluster_;
  Random& random_;
  ZoneId zone_;
  /// Its owner, its standby, and the target of its move.
  std::vector<Cluster::Server*> victims_;
  std::vector<Cluster::Server*> stopping_;
};

}  // namespace reckon::testing
