#pragma once

#include <unordered_map>

#include "authority/history/recorder.h"
#include "authority/replication/snapshot_writer.h"
#include "reckon/server.h"

namespace reckon {

/// One simulated area and the sessions in it. Each tick is simulate(), then replicate().
class Zone final : private Simulation::Outbox {
 public:
  /// The way out, to clients and to other zones.
  class Wire {
   public:
    virtual ~Wire() = default;
    virtual void send(ConnectionId connection, Bytes payload, Time now) = 0;
    virtual void prefetch(ConnectionId connection) const = 0;
    /// The connection carries this session from now on, or with null, none.
    virtual void seat(ConnectionId connection, Zone& zone, Session* session) = 0;
    virtual void disconnect(ConnectionId connection) = 0;
    virtual void edit_mirror(const Zone& zone, uint32_t home_cell, const v1::Edit& edit) = 0;
  };

  struct Setup {
    ZoneId id{};
    const ServerGame& game;
    std::shared_ptr<const Model> model;
    ZoneSeed seed;
    /// What it goes on from, or null. It must have been through fit_checkpoint().
    const v1::Checkpoint* saved = nullptr;
    ServerKey server{};
    Wire& wire;
    ZoneStats& stats;
  };

  struct Census {
    int players = 0;
    int lagging = 0;
    int throttled = 0;

    void operator+=(const Census& other) {
      *this = {players + other.players, lagging + other.lagging, throttled + other.throttled};
    }
  };

  /// What an entity has for crossing borders. One that has never crossed has none.
  struct Papers {
    EntityId id{};
    /// Of two zones that both have it, the one with the higher term owns it.
    uint64_t term = 0;
    /// Since when it has been over the border, waiting for its client.
    Tick waiting_since;
    // Of a mirror: the cell that owns it, the tick up to which it is known to be there, and a player's name.
    uint32_t home = 0;
    Tick listed;
    std::string name;
  };

  /// `recording` may be null.
  Zone(const Setup& setup, std::unique_ptr<RecordingSink> recording, Time now);

  std::optional<Rejection> receive(Session& session, Bytes payload, Time now);
  void simulate(Tick tick);
  /// Far entities are updated once in `far_interval` snapshots, a power of two.
  void replicate(const Clock& clock, uint32_t far_interval, PhaseTimer& timer);
  void set_send(const SendConfig& send);

  // In zone_sessions.cpp.

  /// Takes up the player's session on this connection, or starts one. The player must be here, or there must be room.
  Session& greet(ConnectionId connection, const Admission& admission, const Hello& hello, Time now);
  /// Carries on a session that has a channel, on this connection.
  void attach(Session& session, ConnectionId connection, Time now);
  /// The player waits for its client to come back.
  void detach(Session& session, Time now);
  /// Removes the player, and tells the client why.
  void dismiss(Session& session, Departure why, const std::string& reason, Time now);
  /// The connection has ended.
  void remove(Session& session, Departure why);
  /// Says goodbye to everyone, without waiting for an answer.
  void close(const std::string& reason, Time now);
  void broadcast(std::string_view text);
  /// A session that has no room for it is ended.
  void tell(Session& session, const auto& message, auto&&... append) {
    if (!session.has_channel() || enqueue(session.channel.stream(), message, append...)) return;
    session.doomed = Departure::kBacklog;
    unsettled_ = true;
  }
  /// Whether a client has said anything of its passes or connections since the last call.
  bool take_reach_changed() { return std::exchange(reach_changed_, false); }

  // In zone_saving.cpp.

  void save(Simulation::Depth depth, v1::Checkpoint& saved) const;
  void save_entity(const EntityRecord& record, Simulation::Depth depth, v1::SavedEntity& saved) const;
  /// Takes an entity from another zone, as it was after that tick. Null if it cannot be placed.
  const EntityRecord* adopt(v1::SavedEntity saved, Tick tick, Time now);
  /// The entity is another zone's from now on: it stays as a mirror, or goes. Its client is not told.
  void give_up(const EntityRecord& record, bool keep_mirror);
  /// For mirrors and edits.
  void cross(const v1::Crossing& crossing);
  Papers& papers(const EntityRecord& record);
  [[nodiscard]] uint64_t term_of(const EntityRecord& record) const;

  [[nodiscard]] ZoneId id() const { return id_; }
  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] const Model& model() const { return simulation_.model(); }
  [[nodiscard]] const v1::Formats& formats() const { return formats_; }
  /// Where everything was at the last replicate().
  [[nodiscard]] const Publisher& publisher() const { return publisher_; }
  /// Those that lag or are throttled, as of the last replicate().
  [[nodiscard]] Census census() const { return {simulation_.player_count(), census_.lagging, census_.throttled}; }
  [[nodiscard]] std::span<const PlayerId> players() const { return players_; }
  /// Those that are parting too.
  [[nodiscard]] std::span<const std::unique_ptr<Session>> sessions() const { return sessions_; }
  // Null if there is none.
  [[nodiscard]] Session* session_of(PlayerId player) const {
    const auto found = by_player_.find(player);
    return found == by_player_.end() ? nullptr : found->second;
  }
  [[nodiscard]] Session* session_of(EntityIndex entity) const {
    return entity < by_entity_.size() ? by_entity_[entity] : nullptr;
  }

 private:
  // In zone_messages.cpp.
  void read_messages(Session& session);
  void handle_message(Session& session, Bytes message);
  void answer(Session& session, const NameRequest& request);
  void post_welcome(Session& session, uint64_t description_held);
  void post_shared(Session& session);
  void command_resolved(const EntityRecord& player, const CommandResult& result) override;
  void cooldowns_changed(const EntityRecord& player) override;
  void shared_changed() override { shared_changed_ = true; }
  void message(const EntityRecord& player, Bytes message) override;
  void mirror_edited(const EntityRecord& mirror, const v1::Edit& edit) override;

  Session& add_session(Admission admission, EntityIndex entity, Time now);
  void take_over(Session& session, ConnectionId connection, bool afresh, Time now);
  /// The session no longer has its player. What becomes of the entity is the caller's business.
  void unbind(Session& session);
  void erase(Session& session);
  void end_overdue_sessions(Time now);
  void restore_session(const v1::SavedEntity& saved, const EntityRecord& record, Time now);

  void refresh_interest(uint32_t far_interval);
  void order_sessions();
  void prefetch_after(size_t index) const;

  ZoneId id_;
  ServerKey server_;
  Wire& wire_;
  ZoneStats& stats_;
  std::vector<std::unique_ptr<Session>> sessions_;
  std::vector<Session*> by_entity_;
  // For the tick under way: those with a connection in the order of the grid, and those whose interest is to be
  // refreshed.
  std::vector<Session*> in_order_;
  std::vector<Session*> due_;
  /// Players whose view is empty, and cannot wait for its turn.
  std::vector<EntityIndex> new_viewers_;
  std::unordered_map<PlayerId, Session*> by_player_;
  /// The keys of by_player_ again, in one run of memory: they are reported several times a second.
  std::vector<PlayerId> players_;
  /// By entity.
  std::vector<Papers> papers_;
  Census census_;
  bool shared_changed_ = false;
  bool reach_changed_ = false;
  /// Some session is not simply playing, so the next tick must look them over.
  bool unsettled_ = false;
  InputBatch batch_;
  v1::Formats formats_;
  Simulation simulation_;
  Publisher publisher_;
  Interest interest_;
  SnapshotWriter snapshots_;
  std::optional<Recorder> recorder_;
};

}  // namespace reckon
