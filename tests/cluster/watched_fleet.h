// A fleet with a world and some matches, and a backend that watches for results.
#pragma once

#include "placement/matches/match_keeper.h"
#include "placement/matches/results.h"
#include "placement/seats/player_name.h"
#include "support/cluster/cluster.h"
#include "support/granted.h"

namespace reckon::testing {

class WatchedFleet {
 public:
  /// It ticks slowly, so that minutes pass quickly.
  explicit WatchedFleet(int servers, uint64_t seed = 1)
      : cluster({{"world.size_m", std::array{200.0, 200.0}},
                 {"world.grid", std::array{2.0, 1.0}},
                 {"world.tick_rate_hz", 10.0},
                 {"world.zone_capacity", 16.0},
                 {"game.match_seconds", 3600.0},
                 {"world.max_entities", 64.0}},
                servers, seed, 20ms),
        watch_(granted(ResultWatch::start(queues_, {}, cluster.now()))) {
    cluster.on_step = [this] { keep_matches(); };
    script().on_tick = [this](ZoneAccess& zone) {
      if (zone.in_match() && ending_.contains(running_zone())) zone.end_match("run " + std::to_string(++runs_));
    };
  }
  ~WatchedFleet() { script() = {}; }

  ClusterPlayer& enter(ZoneId zone) {
    const std::string name = "player-" + std::to_string(cluster.players_made);
    return cluster.connect(name, cluster.token_for(name, zone), "rtt=60ms");
  }
  /// With one player. It returns at once.
  ZoneId start_match() {
    const ZoneId match = cluster.start_match();
    enter(match);
    return match;
  }
  /// Each time that any copy of it ends, it has another result.
  void end_match(ZoneId match) { ending_.insert(match); }

  void restart_matchmaker() {
    cluster.restart_matchmaker(false);
    keeper_.reset();
  }
  Cluster::Server& server(size_t number) { return *std::next(cluster.servers.begin(), static_cast<int>(number)); }

  [[nodiscard]] size_t seats() const {
    size_t count = 0;
    for (const FleetView::Zone& zone : cluster.replica->view()->zones) count += zone.seats;
    return count;
  }
  [[nodiscard]] size_t playing() const { return std::ranges::count_if(cluster.players, &ClusterPlayer::is_playing); }

  Cluster cluster;
  /// All that the backend has been told of each match.
  std::map<std::string, std::vector<v1::Match>> results;

 private:
  [[nodiscard]] ZoneId running_zone() const {
    const HookCall& call = *cluster.running->node->host().faults().running().call();
    for (const auto& [id, hosted] : cluster.running->node->host().zones()) {
      if (&hosted->simulation().state() == call.zone) return id;
    }
    return {};
  }

  void keep_matches() {
    if (cluster.matchmaker_is_down || cluster.now() < next_round_) return;
    next_round_ = cluster.now() + 200ms;
    if (!keeper_) keeper_.emplace(*cluster.replica, queues_);
    QueueEvents events;
    keeper_->advance(events, cluster.now());
    for (const v1::WatchResultsResponse& told : watch_.poll(cluster.store(), cluster.now()))
      results[told.match().id()].push_back(told.match());
  }

  Queues queues_;
  ResultWatch watch_;
  std::optional<MatchKeeper> keeper_;
  Time next_round_;
  std::set<ZoneId> ending_;
  int runs_ = 0;
};

}  // namespace reckon::testing
