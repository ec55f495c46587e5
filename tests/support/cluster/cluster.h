// A virtual cluster with players of the test game, which watches for broken invariants.
#pragma once

#include <list>
#include <set>
#include <unordered_set>

#include "cluster/virtual_cluster.h"
#include "cluster/virtual_player.h"
#include "placement/store/memory_store.h"
#include "support/test_game.h"

namespace reckon::testing {

class Cluster;

/// The real client. It sends a numbered message several times a second, which the test game's rules send back.
class ClusterPlayer final : public VirtualPlayer {
 public:
  ClusterPlayer(Cluster& cluster, std::string name, const GameDefinition& game, const std::string& token,
                std::string_view link_text, uint64_t seed);

  void step(Time now);
  /// As when a NAT forgets it.
  void change_port();
  /// Forgets the gaps, corrections and events so far.
  void start_measuring();

  [[nodiscard]] bool is_playing() const { return client.status() == Client::Status::kPlaying && !client.resuming(); }
  [[nodiscard]] arena::Player predicted() const { return client.prediction().state().as<arena::Player>(); }
  std::optional<DrawnEntity> sees(EntityId entity);
  /// Runs there at 8 m/s, and stops.
  void head_for(Vec3 goal);

  const std::string name;
  const PlayerId id;
  arena::Controls controls;
  /// Before each tick, and after each frame, while it is playing.
  std::function<void()> on_tick;
  std::function<void()> on_frame;
  Duration longest_gap{};
  int crossings = 0;
  int moves = 0;
  int recoveries = 0;
  uint32_t echoes = 0;
  std::vector<std::string> notices;
  /// Those that are not echoes.
  std::vector<std::vector<uint8_t>> messages;
  /// Its game makes no call.
  bool stalled = false;

 private:
  void frame() override;
  void take(const ClientEvent& event);

  Cluster& cluster_;
  Time next_message_;
  uint32_t messages_sent_ = 0;
  /// Nothing just after a recovery, when messages may have been lost.
  std::optional<uint32_t> next_echo_ = 0;
};

class Cluster final : public VirtualCluster {
 public:
  using Server = VirtualServer;

  /// Each entry, and when it lapses.
  using Snapshot = std::vector<std::tuple<Ref, std::string, Time>>;

  /// Returns once the world is running.
  Cluster(SettingValues settings, int server_count, uint64_t seed = 1, Duration step = 5ms,
          const ServerGame& game = test_game());

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it only adds defaults
  Server& add_server(const ServerGame& game = test_game(), const std::string& build = "") {
    return VirtualCluster::add_server(game, build);
  }
  /// A new replica, and with `empty` a new store.
  void restart_matchmaker(bool empty);
  /// What the store holds now, for restore_store().
  [[nodiscard]] Snapshot snapshot_store() { return store_->snapshot(); }
  /// Under the running replica. Time goes on for its entries, as it does in Redis.
  void restore_store(const Snapshot& snapshot) { store_->restore(snapshot); }
  /// Restarts the matchmaker with these.
  void change_settings(SettingValues settings);
  /// Leases a match with the world's settings.
  ZoneId start_match();
  std::string token_for(const std::string& name, ZoneId zone) { return VirtualCluster::token_for({name, 1}, zone); }
  /// Returns at once.
  ClusterPlayer& connect(const std::string& name, const std::string& token, std::string_view link_text = "rtt=100ms",
                         const GameDefinition& game = test_game().definition);
  /// Returns once it is playing, at `position` if that is given.
  ClusterPlayer& add(std::optional<Vec3> position = {}, std::string_view link_text = "rtt=100ms",
                     std::optional<ZoneId> zone = {});
  /// Runs until the rules of the zone that owns the player have done this.
  void in_zone_of(const ClusterPlayer& player, const std::function<void(ZoneAccess&)>& action);

  /// Some server knows of a newer one.
  [[nodiscard]] bool is_superseded(const v1::Lease& lease) const;
  /// Every zone that has the player as its own, on any running server.
  std::vector<HostedZone*> homes_of(const ClusterPlayer& player);
  arena::Player state_of(const ClusterPlayer& player);
  [[nodiscard]] bool logged(std::string_view text) const;

  void complain(const std::string& what);
  [[nodiscard]] const Cipher& cipher() const override;
  [[nodiscard]] Store& store() override;

  std::list<ClusterPlayer> players;
  /// Others that are sent datagrams, at once.
  std::vector<std::pair<Address, std::function<void(const Address&, Bytes)>>> strangers;
  int players_made = 0;
  std::function<void()> on_step;
  /// Broken invariants: a nonce used twice, a write under an old epoch, two live homes, a message lost or repeated.
  std::vector<std::string> complaints;

 private:
  class WatchedCipher final : public Cipher {
   public:
    explicit WatchedCipher(Cluster& cluster) : cluster_(cluster) {}
    void seal(MutableBytes sealed, Bytes plain, Bytes associated, Bytes nonce, const Key& key) const override;
    [[nodiscard]] bool open(MutableBytes plain, Bytes sealed, Bytes associated, Bytes nonce,
                            const Key& key) const override;

   private:
    Cluster& cluster_;
    mutable std::unordered_set<uint64_t> used_;
  };

  class WatchedStore final : public Store {
   public:
    explicit WatchedStore(Cluster& cluster) : cluster_(cluster) {}
    std::vector<std::optional<std::string>> get(const std::vector<Ref>& refs, Time now) override {
      return store_.get(refs, now);
    }
    Entries list(const std::string& table, Time now) override { return store_.list(table, now); }
    std::vector<size_t> count(const std::vector<std::string>& tables, Time now) override {
      return store_.count(tables, now);
    }
    Commit commit(const Transaction& transaction, Time now) override;
    Snapshot snapshot();
    void restore(const Snapshot& snapshot);

   private:
    Cluster& cluster_;
    MemoryStore store_;
    std::map<std::pair<std::string, std::string>, Time> deadlines_;
    /// By zone: the highest that it has ever held.
    std::map<std::string, uint64_t> epochs_;
  };

  void step_players() override;
  void carry_to_player(const Address& from, const Address& to, Bytes datagram) override;
  void after_step() override;
  void check_homes();

  WatchedCipher cipher_{*this};
  std::optional<WatchedStore> store_;
};

}  // namespace reckon::testing
