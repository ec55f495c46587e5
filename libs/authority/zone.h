#pragma once

#include "authority/recorder.h"
#include "authority/snapshot_writer.h"
#include "reckon/server.h"

namespace reckon {

/// One simulated area and the sessions in it. Each tick is simulate(), then replicate().
class Zone final : private Simulation::Outbox {
 public:
  /// The way out to the clients.
  class Wire {
   public:
    virtual ~Wire() = default;
    virtual void send(ConnectionId connection, Bytes payload, Time now) = 0;
    virtual void prefetch(ConnectionId connection) const = 0;
    /// The session is gone by the time that this returns.
    virtual void disconnect(ConnectionId connection) = 0;
  };

  struct Census {
    int players = 0;
    int lagging = 0;
    int throttled = 0;

    void operator+=(const Census& other) {
      *this = {players + other.players, lagging + other.lagging, throttled + other.throttled};
    }
  };

  /// `recording` may be null.
  Zone(ZoneId id, const ServerGame& game, const std::shared_ptr<const Model>& model, const ZoneSeed& seed,
       ZoneStats& stats, std::unique_ptr<RecordingSink> recording);

  [[nodiscard]] bool has_player(PlayerId player) const { return by_player_.contains(player); }
  /// The session lasts until remove(), or until Wire::disconnect() names it.
  Session& admit(ConnectionId connection, Admission admission, Time now);
  void remove(Session& session, Departure why);
  /// Says goodbye to everyone, without waiting for an answer.
  void close(const std::string& reason, Time now, Wire& wire);
  std::optional<Rejection> receive(Session& session, Bytes payload, Time now);

  void simulate(Tick tick);
  /// Far entities are updated once in `far_interval` snapshots, a power of two.
  void replicate(const Clock& clock, Wire& wire, uint32_t far_interval, PhaseTimer& timer);

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  /// As of the last replicate().
  [[nodiscard]] const Census& census() const { return census_; }
  [[nodiscard]] std::span<const PlayerId> players() const { return players_; }

 private:
  // In zone_sessions.cpp.
  void handle_message(Session& session, Bytes message, Time now);
  void greet(Session& session, const Hello& hello, Time now);
  void post_shared(Session& session);
  void post_or_doom(Session& session, const auto& message, auto&&... append);
  void dismiss(Session& session, Departure why, const std::string& reason, Time now);
  void release_player(Session& session);
  void end_overdue_sessions(Time now, Wire& wire);
  void command_resolved(const EntityRecord& player, const CommandResult& result) override;
  void cooldowns_changed(const EntityRecord& player) override;
  void shared_changed() override { shared_changed_ = true; }
  void message(const EntityRecord& player, Bytes message) override;

  void refresh_interest(uint32_t far_interval);
  void order_sessions();
  void prefetch_after(size_t index, const Wire& wire) const;
  [[nodiscard]] Session* session_of(EntityIndex entity) const {
    return entity < by_entity_.size() ? by_entity_[entity] : nullptr;
  }

  ZoneId id_;
  ZoneStats& stats_;
  std::vector<std::unique_ptr<Session>> sessions_;
  std::vector<Session*> by_entity_;
  // For the tick under way: all of them in the order of the grid, and those whose interest is to be refreshed.
  std::vector<Session*> in_order_;
  std::vector<Session*> due_;
  std::unordered_map<PlayerId, Session*> by_player_;
  /// The keys of by_player_ again, in one run of memory: they are reported several times a second.
  std::vector<PlayerId> players_;
  Census census_;
  bool shared_changed_ = false;
  /// Some session is not simply playing, so the next tick must look them over.
  bool unsettled_ = false;
  InputBatch batch_;
  Simulation simulation_;
  Publisher publisher_;
  Interest interest_;
  SnapshotWriter snapshots_;
  std::optional<Recorder> recorder_;
};

}  // namespace reckon
