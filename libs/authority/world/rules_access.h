#pragma once

#include "authority/world/grid.h"
#include "authority/world/outbox.h"
#include "authority/world/zone_state.h"

namespace reckon {

/// What the game's rules may do to a zone's state.
class RulesAccess final : public ZoneAccess {
 public:
  RulesAccess(ZoneState& zone, Outbox& outbox);

  /// Without them, as in a replay, edits to mirrors go nowhere.
  void set_mirror_owners(MirrorOwners& owners) { owners_ = &owners; }
  /// A player's name, or empty.
  [[nodiscard]] std::string_view name_of(const EntityRecord& record) const;
  /// Something other than the rules has moved entities.
  void forget_positions() { nearby_is_sorted_ = false; }

  [[nodiscard]] Tick tick() const override { return zone_.now; }
  [[nodiscard]] World world() const override { return zone_.world(); }
  [[nodiscard]] Bounds area() const override { return zone_.area; }
  [[nodiscard]] Tick started() const override { return zone_.started; }
  Random& random() override { return zone_.random; }
  [[nodiscard]] bool in_match() const override { return zone_.match; }
  bool end_match(std::string_view result) override;
  [[nodiscard]] std::optional<PlayerInfo> player(EntityId id) const override;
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

  [[nodiscard]] size_t send_room(EntityId player) const override;
  void end_session(EntityId player, std::string_view reason) override;

 private:
  void push_changes(EntityRecord& player, const State& state, bool as_difference);
  void edit_mirror(EntityRecord& mirror, const State& state);
  void send_to_owner(const EntityRecord& mirror, v1::Edit& edit);

  ZoneState& zone_;
  Outbox& outbox_;
  MirrorOwners* owners_ = nullptr;
  Grid nearby_;
  bool nearby_is_sorted_ = false;
};

}  // namespace reckon
