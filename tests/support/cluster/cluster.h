// Zone servers, a matchmaker and players, all real and all on virtual time, with every link in the test's hands.
#pragma once

#include <list>
#include <set>
#include <unordered_set>

#include "client/client.h"
#include "fleet/node.h"
#include "lab/network/link.h"
#include "lab/network/virtual_network.h"
#include "placement/leases/server_link.h"
#include "placement/store/memory_store.h"
#include "support/test_game.h"

namespace reckon::testing {

class Cluster;

/// The real client. It sends a numbered message several times a second, which the test game's rules send back.
class ClusterPlayer final : private DatagramSink {
 public:
  ClusterPlayer(Cluster& cluster, std::string name, const GameDefinition& game, const std::string& token,
                std::string_view link_text, uint64_t seed);

  void step(Time now);
  void arrive(const Address& from, Bytes datagram) {
    if (datagram.size() <= path_bytes) down_.put(from, datagram, now_);
  }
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
  Address address;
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
  /// Larger datagrams are lost, in both directions.
  size_t path_bytes = kMaxDatagramBytes;

 private:
  void send(const Address& to, Bytes datagram) override {
    if (datagram.size() <= path_bytes) up_.put(to, datagram, now_);
  }
  void frame();
  void take(const ClientEvent& event);

  Cluster& cluster_;
  LinkConfig link_;
  Pipe up_;
  Pipe down_;
  Time now_;
  Time next_frame_;
  Time next_message_;
  Time last_snapshot_;
  uint32_t messages_sent_ = 0;
  /// Nothing just after a recovery, when messages may have been lost.
  std::optional<uint32_t> next_echo_ = 0;

 public:
  Client client;
};

class Cluster final : public Clock {
 public:
  /// One place where a zone server can run. Each that is started there has the same address and a new id.
  class Server final : private DatagramSink {
   public:
    Server(Cluster& cluster, uint8_t number);

    void start(const ServerGame& game);
    void start() { start(cluster_.game_); }
    void crash();
    /// From inside a hook. It has its last words, sends nothing more, and is gone when the step ends.
    void die_in_hook(HookFailure::Kind kind);
    [[nodiscard]] const std::string& id() const { return id_; }
    [[nodiscard]] size_t zone_count() const { return node ? node->host().zones().size() : 0; }

    const Address address;
    /// Null while it is down.
    std::unique_ptr<Node> node;
    /// As by SIGSTOP: datagrams wait in its socket.
    bool paused = false;
    std::string build;
    /// Changes each of its reports.
    std::function<void(v1::LinkRequest&)> edit_report;
    /// Why the matchmaker last turned it down.
    std::string refusal;
    bool cut_from_matchmaker = false;
    bool cut_from_peers = false;
    /// Servers reach each other only on the same island.
    int island = 0;
    /// As if its machine had gone: while it is down, nothing refuses datagrams for it.
    bool unplugged = false;
    bool cut_from_players = false;
    /// Its cable is out: it runs, and nothing comes or goes.
    bool offline = false;
    /// What that one sends it is lost.
    const Server* deaf_to = nullptr;
    /// What other servers send it takes this much longer.
    Duration peer_delay{};

   private:
    friend class Cluster;
    struct Arrival {
      Address from;
      std::vector<uint8_t> bytes;
      Time due;
    };

    void step();
    void step_link();
    void knock();
    [[nodiscard]] bool reaches(const Server& other) const {
      return !cut_from_peers && !other.cut_from_peers && island == other.island && !offline && !other.offline &&
             deaf_to != &other;
    }
    void leave(const v1::LinkRequest& report);
    void break_link();
    /// As in a real server, datagrams to peers are gathered, and those to browsers are not.
    void send(const Address& to, Bytes datagram) override;
    void flush() override;

    Cluster& cluster_;
    std::string id_;
    std::optional<v1::LinkRequest> last_words_;
    std::vector<Arrival> socket_;
    std::vector<std::pair<Address, std::vector<uint8_t>>> gathered_;
    std::optional<ServerLink> link_;
    std::optional<v1::LinkRequest> request_;
    std::optional<Answer<v1::LinkResponse>> answer_;
    Time due_;
  };

  /// Each entry, and when it lapses.
  using Snapshot = std::vector<std::tuple<Ref, std::string, Time>>;

  /// Returns once the world is running.
  Cluster(SettingValues settings, int server_count, uint64_t seed = 1, Duration step = 5ms,
          const ServerGame& game = test_game());

  [[nodiscard]] Time now() const override { return now_; }
  void run(Duration duration);
  /// Returns how long it took, or `limit`.
  Duration run_until(const std::function<bool()>& done, Duration limit = 10s);

  Server& add_server(const ServerGame& game = test_game(), const std::string& build = "");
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
  /// Empty if the matchmaker has no such zone.
  std::string token_for(const std::string& name, ZoneId zone);
  /// Returns at once.
  ClusterPlayer& connect(const std::string& name, const std::string& token, std::string_view link_text = "rtt=100ms",
                         const GameDefinition& game = test_game().definition);
  /// Returns once it is playing, at `position` if that is given.
  ClusterPlayer& add(std::optional<Vec3> position = {}, std::string_view link_text = "rtt=100ms",
                     std::optional<ZoneId> zone = {});
  /// Runs until the rules of the zone that owns the player have done this.
  void in_zone_of(const ClusterPlayer& player, const std::function<void(ZoneAccess&)>& action);

  /// The running server with the newest lease on it, or null.
  Server* owner_of(ZoneId zone);
  /// Null if it has no owner, or its owner knows of no standby.
  Server* standby_of(ZoneId zone);
  /// Null if it has no owner.
  HostedZone* hosted(ZoneId zone);
  /// Some server knows of a newer one.
  [[nodiscard]] bool is_superseded(const v1::Lease& lease) const;
  /// Every zone that has the player as its own, on any running server.
  std::vector<HostedZone*> homes_of(const ClusterPlayer& player);
  arena::Player state_of(const ClusterPlayer& player);
  [[nodiscard]] bool logged(std::string_view text) const;

  void carry(const Address& from, const Address& to, Bytes datagram);
  void complain(const std::string& what);
  [[nodiscard]] const Cipher& cipher() const;
  [[nodiscard]] Store& store();
  [[nodiscard]] const Model& model() const { return *model_; }

  Random random;
  std::list<Server> servers;
  std::list<ClusterPlayer> players;
  /// Others that are sent datagrams, at once.
  std::vector<std::pair<Address, std::function<void(const Address&, Bytes)>>> strangers;
  std::optional<Replica> replica;
  bool matchmaker_is_down = false;
  int players_made = 0;
  /// From the next restart of the matchmaker.
  bool holds_faulted_cells = false;
  /// The one whose step is under way, or null.
  Server* running = nullptr;
  /// Between servers, and between a server and the matchmaker.
  double control_loss = 0;
  Duration control_delay{};
  /// Between servers alone.
  double peer_loss = 0;
  Duration peer_jitter{};
  std::function<void()> on_step;
  /// Broken invariants: a nonce used twice, a write under an old epoch, two live homes, a message lost or repeated.
  std::vector<std::string> complaints;
  std::vector<std::string> log;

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

  void check_homes();

  Time now_{1'800'000'000s};
  Duration step_;
  const ServerGame& game_;
  Time next_lease_check_;
  std::shared_ptr<const Model> model_;
  SeededEntropy entropy_;
  WatchedCipher cipher_{*this};
  std::optional<WatchedStore> store_;
  Key token_key_;
  int servers_started_ = 0;
};

}  // namespace reckon::testing
