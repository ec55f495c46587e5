#pragma once

#include <map>
#include <set>

#include "support/cluster/cluster.h"

namespace reckon::testing {

/// Plays a game of coins and wandering pets on a cluster, and checks the journal's invariant after each of its steps.
///
/// Each player earns a coin in every tick, and is sent a numbered message for each fifth. Each zone also numbers the
/// messages that it sends to its neighbours' players, which cannot be taken back.
class JournalWatch {
 public:
  explicit JournalWatch(Cluster& cluster);
  ~JournalWatch();

  /// Each zone has a caught-up standby, and each player plays and is connected to it.
  [[nodiscard]] bool is_protected() const;
  /// Complains unless each zone's standby has just what the zone would save.
  void compare_folds();
  /// Complains unless each pet and player is in just one zone, or on its way to one.
  void count_entities();
  /// Complains of each message to a neighbour's player that was sent this long ago, and has not arrived.
  void expect_neighbours_messages(Duration age);

  /// From now on, a zone may go back by this much, if its rules are told.
  void allow_losses(Duration most) { allowed_loss_ = most; }
  [[nodiscard]] int recoveries() const { return recoveries_; }

 private:
  struct Shown {
    uint64_t epoch = 0;
    int64_t edition = 0;
    Tick tick;
  };
  struct Sent {
    ZoneId zone{};
    Tick tick;
    EntityId to{};
    int32_t number = 0;
  };
  struct Account {
    int32_t coins = 0;
    int32_t last_message = 0;
    std::set<std::pair<uint8_t, int32_t>> from_neighbours;
  };

  [[nodiscard]] std::vector<ZoneId> zones() const;
  [[nodiscard]] ZoneId zone_of(const ZoneAccess& zone) const;
  void play(ZoneAccess& zone);
  void on_recover(const ZoneAccess& zone, const Recovery& recovery);
  void note_what_is_shown();
  void check_client(ClusterPlayer& player);

  Cluster& cluster_;
  /// Those that wander.
  std::vector<EntityId> pets_;
  /// By zone: the pet whose hunger counts its messages.
  std::map<ZoneId, EntityId> clerks_;
  /// By zone and epoch: the last tick that was sent to players, and the one that the next lease went on from.
  std::map<std::pair<ZoneId, uint64_t>, Shown> shown_;
  std::map<ZoneId, Shown> recovered_;
  std::map<std::string, Account> accounts_;
  std::vector<Sent> sent_;
  std::optional<Duration> allowed_loss_;
  int recoveries_ = 0;
};

}  // namespace reckon::testing
