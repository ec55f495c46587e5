// What the game's rules may do to a Simulation.
#include "authority/world/simulation.h"

namespace reckon {

const Entity* Simulation::find(EntityId id) const {
  const EntityRecord* record = entities_.find(id);
  return record != nullptr ? &record->entity : nullptr;
}

void Simulation::each(KindId kind, EntityVisitor visit) {
  entities_.each(kind, [&](const EntityRecord& record) { visit(record.entity); });
}

void Simulation::each_near(Vec3 centre, float radius, EntityVisitor visit) {
  const auto position_of = [&](EntityIndex index) {
    return model().layout(entities_[index].entity.kind).position(entities_[index].entity.state);
  };
  if (!std::exchange(neighbours_sorted_, true)) {
    neighbours_.clear();
    for (EntityIndex index = 0; index < entities_.end(); ++index) {
      if (entities_.alive(index)) neighbours_.add(position_of(index), index);
    }
    neighbours_.sort();
  }
  neighbours_.each_near(centre, radius, [&](EntityIndex index, float) {
    if (entities_.alive(index) && length(on_ground(position_of(index) - centre)) <= radius) {
      visit(entities_[index].entity);
    }
  });
}

EntityId Simulation::spawn(KindId kind, const State& state, EntityId owner) {
  // The last place is left for the player whose on_join() this may be.
  const bool full = std::cmp_greater_equal(entities_.count(), players_ + model().config().world.max_entities) ||
                    (entities_.room() <= 1 && players_ < model().config().world.zone_capacity) || entities_.full();
  if (full || kind == KindId::kPlayer || !model().has_kind(kind)) return EntityId::kNone;
  EntityRecord& record = entities_.add(entities_.next_id(), kind, state, owner);
  record.shown_since = next_shown_;
  return record.entity.id;
}

void Simulation::despawn(EntityId id) {
  EntityRecord* record = entities_.find(id);
  if (record == nullptr || record->entity.kind == KindId::kPlayer) return;
  if (!entities_.owned(record->index)) {
    v1::Edit edit;
    edit.set_despawn(true);
    pass_on(*record, edit);
  }
  entities_.remove(*record);
}

void Simulation::set(EntityId id, const State& state) {
  EntityRecord* record = entities_.find(id);
  if (record == nullptr) return;
  if (record->avatar) {
    push_changes(*record, state, true);
  } else if (entities_.owned(record->index)) {
    record->entity.state = state;
  } else {
    edit_mirror(*record, state);
  }
}

void Simulation::teleport(EntityId id, Vec3 position) {
  EntityRecord* record = entities_.find(id);
  if (record == nullptr) return;
  if (!entities_.owned(record->index)) {
    v1::Edit edit;
    for (const float value : {position.x, position.y, position.z}) edit.add_teleport(value);
    pass_on(*record, edit);
    return;
  }
  const Layout& layout = model().layout(record->entity.kind);
  State moved = record->entity.state;
  layout.set_position(moved, position);
  layout.set_velocity(moved, {});
  if (record->avatar) {
    push_changes(*record, moved, false);
  } else {
    record->entity.state = moved;
  }
  ++record->teleports;
  record->shown_since = next_shown_;
}

void Simulation::push_changes(EntityRecord& player, const State& state, bool as_difference) {
  const Layout& layout = model().player();
  Timeline& timeline = player.avatar->timeline;
  State& present = player.entity.state;
  for (size_t index = 0; index < layout.fields().size(); ++index) {
    const FieldAccess& field = layout.fields()[index];
    const bool moves = field.is_motion();
    // A teleport sets even what happens to be right already: a replay may find it different.
    if (field.word(state) == field.word(present) && (as_difference || !moves)) continue;
    Push push{now_, Push::Op::kSet, static_cast<uint8_t>(index), field.word(state)};
    if (moves && as_difference) {
      push.op = Push::Op::kAdd;
      push.word = std::bit_cast<uint32_t>(static_cast<float>(field.value(state) - field.value(present)));
    }
    const bool zone_only = (layout.replicated() >> index & 1) == 0;
    zone_only ? timeline.overwrite(present, field, push.word) : timeline.push(stage_, present, push);
  }
}

void Simulation::set_shared(const State& state) {
  bool visible = false;
  for_each_field(model().shared().replicated(), [&](size_t index) {
    const FieldAccess& field = model().shared().fields()[index];
    visible = visible || field.word(state) != field.word(*world().shared);
  });
  stage_.set_shared(now_ + 1, state);
  if (visible) outbox_.shared_changed();
}

void Simulation::set_cooldown(EntityId player, CooldownGroup group, std::chrono::milliseconds duration) {
  EntityRecord* record = entities_.find(player);
  if (record == nullptr || record->entity.kind != KindId::kPlayer) return;
  if (!record->avatar) {
    v1::Edit edit;
    edit.set_cooldown_group(static_cast<uint32_t>(group));
    edit.set_cooldown_ms(duration.count());
    pass_on(*record, edit);
  } else if (record->avatar->commands.set_cooldown(model().rate(), group, duration)) {
    outbox_.cooldowns_changed(*record);
  }
}

bool Simulation::send(EntityId player, std::span<const uint8_t> message) {
  static_assert(kMaxMessageBytes == GameMessage::kMaxBytes);
  if (message.size() > kMaxMessageBytes) return false;
  const EntityRecord* record = entities_.find(player);
  if (record == nullptr || record->entity.kind != KindId::kPlayer) return true;
  if (record->avatar) {
    outbox_.message(*record, message);
  } else {
    v1::Edit edit;
    edit.set_message(message.data(), message.size());
    pass_on(*record, edit);
  }
  return true;
}

bool Simulation::end_match(std::string_view result) {
  if (!match_ || result_ || result.size() > kMaxMessageBytes) return false;
  result_ = result;
  return true;
}

std::optional<PlayerInfo> Simulation::player(EntityId id) const {
  const EntityRecord* record = entities_.find(id);
  if (record == nullptr || !record->avatar) return std::nullopt;
  return PlayerInfo{record->avatar->player, record->avatar->name, record->avatar->team};
}

}  // namespace reckon
