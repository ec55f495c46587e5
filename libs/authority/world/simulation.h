#pragma once

#include "authority/world/grid.h"
#include "authority/world/rewind.h"

namespace reckon {

/// What makes one run of a zone: with the same calls, the same seed gives the same states.
struct ZoneSeed {
  uint32_t cell = 0;
  uint64_t seed = 0;
  Tick start;
  bool match = false;
};

/// The deterministic heart of a zone: entities, players' timelines, commands and the game's rules. It knows nothing
/// of packets or viewers, so a recording of the calls made on it is enough to run it again.
class Simulation final : private ZoneAccess {
 public:
  /// What it has to tell players.
  class Outbox {
   public:
    virtual ~Outbox() = default;
    virtual void command_resolved(const EntityRecord& /*player*/, const CommandResult& /*result*/) {}
    virtual void cooldowns_changed(const EntityRecord& /*player*/) {}
    virtual void shared_changed() {}
    virtual void message(const EntityRecord& /*player*/, Bytes /*message*/) {}
    virtual void mirror_edited(const EntityRecord& /*mirror*/, const v1::Edit& /*edit*/) {}
  };

  /// How much of an entity is saved.
  enum class Depth : uint8_t {
    /// Its state.
    kMirror,
    /// And what a player keeps through a crash.
    kCheckpoint,
    /// And all that is unsettled between a player and its client.
    kLive,
    /// And where it has lately been shown, which the zone that gets it has never seen.
    kLiveZone,
  };

  /// It goes on from `saved`, unless that is null. States must be in the model's own formats.
  Simulation(const std::shared_ptr<const Model>& model, std::unique_ptr<Rules> rules, const ZoneSeed& seed,
             Outbox& outbox, const v1::Checkpoint* saved = nullptr);

  /// There must be room: see has_room().
  const EntityRecord& join(const PlayerInfo& player);
  /// A new client takes over a player that is already here.
  void rejoin(EntityIndex player);
  void leave(EntityIndex player);
  Timeline::Verdict receive_inputs(EntityIndex player, const InputBatch& batch);
  void receive_command(EntityIndex player, const CommandRequest& request, Duration plausible_rewind);
  void receive_message(EntityIndex player, Bytes message);
  void set_send(const SendConfig& send);
  void cross(const v1::Crossing& crossing);
  /// `tick` is normally the next. A later one skips those between.
  void run_tick(Tick tick);

  [[nodiscard]] Tick tick() const override { return now_; }
  [[nodiscard]] bool has_room() const { return players_ < model().config().world.zone_capacity && !entities_.full(); }
  [[nodiscard]] int player_count() const { return players_; }
  [[nodiscard]] const Model& model() const { return stage_.model(); }
  [[nodiscard]] const Stage& stage() const { return stage_; }
  [[nodiscard]] const Rules& rules() const { return *rules_; }
  [[nodiscard]] bool visible(EntityIndex viewer, EntityIndex entity) const {
    return rules_->visible(*this, entities_[viewer].entity, entities_[entity].entity);
  }
  [[nodiscard]] const Entities& entities() const { return entities_; }
  /// What viewers are told of it.
  [[nodiscard]] Motion shown_motion(const EntityRecord& record) const;
  [[nodiscard]] uint64_t state_hash() const;
  [[nodiscard]] Bounds area() const override { return area_; }
  /// Set once the game has ended the match.
  [[nodiscard]] const std::optional<std::string>& result() const { return result_; }

  /// All but the entities.
  void save(v1::Checkpoint& saved) const;
  void save_entity(const EntityRecord& record, Depth depth, v1::SavedEntity& saved) const;

 private:
  class RunningCommand;

  bool run_command(EntityRecord& player, const CommandQueue::Waiting& waiting);
  void record_shown();
  void push_changes(EntityRecord& player, const State& state, bool as_difference);
  EntityRecord& record_at(EntityIndex index) { return const_cast<EntityRecord&>(entities_[index]); }

  // In simulation_saving.cpp.
  void restore(const v1::Checkpoint& saved);
  /// Its mirror, or a new record without a state. Null if it is owned already, or there is no room.
  EntityRecord* place(const v1::SavedEntity& saved);
  void adopt(const v1::SavedEntity& saved, Tick saved_at);

  // In simulation_mirrors.cpp.
  void put_mirror(const v1::SavedEntity& saved, Tick as_of);
  void advance_mirrors();
  void edit_mirror(EntityRecord& record, const State& state);
  void pass_on(const EntityRecord& mirror, v1::Edit& edit);
  void apply_edit(const v1::Edit& edit);

  // ZoneAccess, in zone_access.cpp.
  [[nodiscard]] Tick started() const override { return started_; }
  [[nodiscard]] bool in_match() const override { return match_; }
  bool end_match(std::string_view result) override;
  [[nodiscard]] std::optional<PlayerInfo> player(EntityId id) const override;
  [[nodiscard]] World world() const override { return stage_.world(now_ + 1); }
  Random& random() override { return random_; }
  [[nodiscard]] const Entity* find(EntityId id) const override;
  void each(KindId kind, EntityVisitor visit) override;
  void each_near(Vec3 centre, float radius, EntityVisitor visit) override;
  EntityId spawn(KindId kind, const State& state, EntityId owner) override;
  void despawn(EntityId id) override;
  void set(EntityId id, const State& state) override;
  void teleport(EntityId id, Vec3 position) override;
  void set_shared(const State& state) override;
  void set_cooldown(EntityId player, CooldownGroup group, std::chrono::milliseconds duration) override;
  bool send(EntityId player, std::span<const uint8_t> message) override;

  Stage stage_;
  std::unique_ptr<Rules> rules_;
  Outbox& outbox_;
  Bounds area_;
  bool match_;
  Tick started_;
  std::optional<std::string> result_;
  Tick now_;
  Tick next_shown_;
  Random random_;
  Entities entities_;
  int players_ = 0;
  Rewind rewind_;
  Grid neighbours_;
  bool neighbours_sorted_ = false;
};

}  // namespace reckon
