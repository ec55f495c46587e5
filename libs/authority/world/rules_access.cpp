#include "authority/world/rules_access.h"

#include "authority/world/mirror_state.h"

namespace reckon {
namespace {

/// Rules ask about a few metres, where viewers ask about tens.
constexpr float kNearbyCellM = 8;
/// Its length and its type.
constexpr size_t kMessageOverheadBytes = 5;

}  // namespace

RulesAccess::RulesAccess(ZoneState& zone, Outbox& outbox, RuleMonitor* monitor)
    : zone_(zone), outbox_(outbox), monitor_(monitor), nearby_(zone.area, kNearbyCellM) {}

const Entity* RulesAccess::find(EntityId id) const {
  const EntityRecord* record = zone_.entities.find(id);
  return record != nullptr ? &record->entity : nullptr;
}

void RulesAccess::each(KindId kind, EntityVisitor visit) {
  zone_.entities.each(kind, [&](const EntityRecord& record) { visit(record.entity); });
}

void RulesAccess::each_near(Vec3 centre, float radius, EntityVisitor visit) {
  const auto position_of = [&](EntityIndex index) {
    return zone_.model().layout(zone_.entities[index].entity.kind).position(zone_.entities[index].entity.state);
  };
  if (!std::exchange(nearby_is_sorted_, true)) {
    nearby_.clear();
    for (EntityIndex index = 0; index < zone_.entities.end(); ++index) {
      if (zone_.entities.alive(index)) nearby_.add(position_of(index), index);
    }
    nearby_.sort();
  }
  nearby_.each_near(centre, radius, [&](EntityIndex index, float) {
    if (zone_.entities.alive(index) && length(on_ground(position_of(index) - centre)) <= radius) {
      visit(zone_.entities[index].entity);
    }
  });
}

EntityId RulesAccess::spawn(KindId kind, const State& state, EntityId owner) {
  // The last place is left for the player whose on_join() this may be.
  const bool full =
      std::cmp_greater_equal(zone_.entities.count(), zone_.players + zone_.model().config().world.max_entities) ||
      (zone_.entities.room() <= 1 && zone_.players < zone_.model().config().world.zone_capacity) ||
      zone_.entities.full();
  if (full || kind == KindId::kPlayer || !zone_.model().has_kind(kind)) return EntityId::kNone;
  const Layout& layout = zone_.model().layout(kind);
  if (refuses("spawn", layout, layout.first_spoiled(layout.kind().initial, state))) return EntityId::kNone;
  EntityRecord& record = zone_.entities.add(zone_.entities.next_id(), kind, state, owner);
  record.shown_since = zone_.next_shown;
  return record.entity.id;
}

void RulesAccess::despawn(EntityId id) {
  EntityRecord* record = zone_.entities.find(id);
  if (record == nullptr || record->entity.kind == KindId::kPlayer) return;
  if (!zone_.entities.owned(record->index)) {
    v1::Edit edit;
    edit.set_despawn(true);
    send_to_owner(*record, edit);
  }
  zone_.entities.remove(*record);
}

void RulesAccess::set(EntityId id, const State& state) {
  EntityRecord* record = zone_.entities.find(id);
  if (record == nullptr) return;
  const Layout& layout = zone_.model().layout(record->entity.kind);
  if (refuses("set", layout, layout.first_spoiled(record->entity.state, state))) return;
  if (record->avatar) {
    push_changes(*record, state, true);
  } else if (zone_.entities.owned(record->index)) {
    record->entity.state = state;
    zone_.entities.touch(record->index);
  } else {
    edit_mirror(*record, state);
  }
}

void RulesAccess::teleport(EntityId id, Vec3 position) {
  EntityRecord* record = zone_.entities.find(id);
  if (record == nullptr) return;
  const Layout& layout = zone_.model().layout(record->entity.kind);
  State moved = record->entity.state;
  layout.set_position(moved, position);
  layout.set_velocity(moved, {});
  if (refuses("teleport", layout, layout.first_spoiled(record->entity.state, moved))) return;
  if (!zone_.entities.owned(record->index)) {
    v1::Edit edit;
    for (const float value : {position.x, position.y, position.z}) edit.add_teleport(value);
    send_to_owner(*record, edit);
    return;
  }
  if (record->avatar) {
    push_changes(*record, moved, false);
  } else {
    record->entity.state = moved;
  }
  ++record->teleports;
  zone_.entities.touch(record->index);
  record->shown_since = zone_.next_shown;
}

void RulesAccess::push_changes(EntityRecord& player, const State& state, bool as_difference) {
  const Layout& layout = zone_.model().player();
  Timeline& timeline = player.avatar->timeline;
  State& present = player.entity.state;
  for (size_t index = 0; index < layout.fields().size(); ++index) {
    const FieldAccess& field = layout.fields()[index];
    const bool moves = field.is_motion();
    // A teleport sets even what happens to be right already: a replay may find it different.
    if (field.word(state) == field.word(present) && (as_difference || !moves)) continue;
    Push push{zone_.now, Push::Op::kSet, static_cast<uint8_t>(index), field.word(state)};
    if (moves && as_difference) {
      push.op = Push::Op::kAdd;
      push.word = std::bit_cast<uint32_t>(static_cast<float>(field.value(state) - field.value(present)));
    }
    const bool zone_only = (layout.replicated() >> index & 1) == 0;
    zone_only ? timeline.overwrite(present, field, push.word) : timeline.push(zone_.stage, present, push);
    if (!zone_only && !timeline.pushes().empty()) zone_.entities.touch(player.index);
  }
}

void RulesAccess::set_shared(const State& state) {
  const Layout& layout = zone_.model().shared();
  if (refuses("set_shared", layout, layout.first_spoiled(*zone_.world().shared, state))) return;
  bool visible = false;
  for_each_field(layout.replicated(), [&](size_t index) {
    const FieldAccess& field = layout.fields()[index];
    visible = visible || field.word(state) != field.word(*zone_.world().shared);
  });
  zone_.stage.set_shared(zone_.now + 1, state);
  if (visible) outbox_.shared_changed();
}

void RulesAccess::set_cooldown(EntityId player, CooldownGroup group, std::chrono::milliseconds duration) {
  EntityRecord* record = zone_.entities.find(player);
  if (record == nullptr || record->entity.kind != KindId::kPlayer) return;
  if (!record->avatar) {
    v1::Edit edit;
    edit.set_cooldown_group(static_cast<uint32_t>(group));
    edit.set_cooldown_ms(duration.count());
    send_to_owner(*record, edit);
  } else if (record->avatar->commands.set_cooldown(zone_.model().rate(), group, duration)) {
    zone_.entities.touch(record->index);
    outbox_.cooldowns_changed(*record);
  }
}

bool RulesAccess::send(EntityId player, std::span<const uint8_t> message) {
  static_assert(kMaxMessageBytes == GameMessage::kMaxBytes);
  const size_t room = send_room(player);
  if (message.size() > std::min(room, kMaxMessageBytes) || room == 0) {
    outbox_.message_refused();
    return false;
  }
  const EntityRecord* record = zone_.entities.find(player);
  if (record == nullptr || record->entity.kind != KindId::kPlayer) return true;
  if (record->avatar) {
    record->avatar->backlog = kMaxBacklogBytes - room + message.size() + kMessageOverheadBytes;
    record->avatar->backlog_through = zone_.next_shown;
    outbox_.message(*record, message);
  } else {
    v1::Edit edit;
    edit.set_message(message.data(), message.size());
    send_to_owner(*record, edit);
  }
  return true;
}

size_t RulesAccess::send_room(EntityId player) const {
  const EntityRecord* record = zone_.entities.find(player);
  if (record == nullptr || !record->avatar || record->avatar->backlog_through < zone_.next_shown)
    return kMaxBacklogBytes;
  return kMaxBacklogBytes - std::min<size_t>(record->avatar->backlog, kMaxBacklogBytes);
}

void RulesAccess::end_session(EntityId player, std::string_view reason) {
  EntityRecord* record = zone_.entities.find(player);
  if (record == nullptr || record->entity.kind != KindId::kPlayer) return;
  if (record->avatar) {
    zone_.end_session(*record, {EndCode::kEndedByRules, cut_reason(reason)});
  } else {
    v1::Edit edit;
    edit.set_end_session(cut_reason(reason));
    send_to_owner(*record, edit);
  }
}

bool RulesAccess::end_match(std::string_view result) {
  if (!zone_.match || zone_.result || result.size() > kMaxMessageBytes) return false;
  zone_.result = result;
  return true;
}

std::optional<PlayerInfo> RulesAccess::player(EntityId id) const {
  const EntityRecord* record = zone_.entities.find(id);
  if (record == nullptr || !record->avatar) return std::nullopt;
  return PlayerInfo{record->avatar->player, record->avatar->name, record->avatar->team};
}

void RulesAccess::log(LogLevel level, std::string_view text) const {
  if (monitor_ != nullptr) monitor_->log(zone_.now, level, text);
}

void RulesAccess::measure(MetricKind kind, std::string_view name, double value) const {
  if (monitor_ != nullptr) monitor_->measure(kind, name, value);
}

bool RulesAccess::refuses(std::string_view call, const Layout& layout, const Field* field) const {
  if (field != nullptr && monitor_ != nullptr)
    monitor_->on_refused_write(zone_.now, call, layout.kind().name + "." + field->full_name());
  return field != nullptr;
}

std::string_view RulesAccess::name_of(const EntityRecord& record) const {
  if (record.avatar) return record.avatar->name;
  return owners_ != nullptr ? owners_->name_of(record) : "";
}

void RulesAccess::edit_mirror(EntityRecord& mirror, const State& state) {
  const State before = std::exchange(mirror.entity.state, state);
  v1::Edit edit = edit_between(zone_.model().layout(mirror.entity.kind), before, state);
  if (edit.changes().empty()) return;
  mirror.mirror.edited = zone_.now;
  send_to_owner(mirror, edit);
}

void RulesAccess::send_to_owner(const EntityRecord& mirror, v1::Edit& edit) {
  edit.set_entity(static_cast<uint32_t>(mirror.entity.id));
  if (owners_ != nullptr) owners_->send_edit(mirror, edit);
}

}  // namespace reckon
