#include "authority/world/simulation.h"

#include "wire/hash.h"
#include "wire/sequence.h"

namespace reckon {
namespace {

/// Rules ask about a few metres, where viewers ask about tens.
constexpr float kNeighbourCellM = 8;
/// More than a zone holds at the highest settings.
constexpr int kMaxKept = 1 << 18;

/// In a grid, mirrors and arrivals from next door come on top of a zone's own. A zone that goes on under lower limits
/// keeps what it has.
size_t entity_capacity(const WorldConfig& world, const v1::Checkpoint* saved) {
  const size_t own = world.zone_capacity + world.max_entities;
  return own * (world.cell_count() > 1 ? 3 : 1) + (saved != nullptr ? std::min(saved->entities_size(), kMaxKept) : 0);
}

void add_state(Hash& hash, const Layout& layout, const State& state) {
  for (const FieldAccess& field : layout.fields()) hash.add(field.word(state));
}

}  // namespace

class Simulation::RunningCommand final : public CommandContext {
 public:
  explicit RunningCommand(const Simulation& simulation) : simulation_(simulation) {}

  [[nodiscard]] std::optional<Vec3> seen_position(EntityId id) const override {
    const EntityRecord* record = simulation_.entities_.find(id);
    if (record == nullptr) return std::nullopt;
    return simulation_.rewind_.position(*record, rewind_seconds / simulation_.model().rate().seconds());
  }

 private:
  const Simulation& simulation_;
};

Simulation::Simulation(const std::shared_ptr<const Model>& model, std::unique_ptr<Rules> rules, const ZoneSeed& seed,
                       Outbox& outbox, const v1::Checkpoint* saved)
    : stage_(model),
      rules_(std::move(rules)),
      outbox_(outbox),
      area_(model->config().world.cell_bounds(seed.cell)),
      match_(seed.match),
      started_(seed.start),
      now_(seed.start),
      next_shown_(seed.start + 1),
      random_(seed.seed),
      entities_(entity_capacity(model->config().world, saved), seed.cell, model->config().world.cell_count()),
      rewind_(model->config()),
      neighbours_(area_, kNeighbourCellM) {
  if (saved != nullptr) {
    restore(*saved);
    return;
  }
  // Entities that an earlier life of this zone spawned may live on in its neighbours.
  if (model->config().world.cell_count() > 1) entities_.set_last_serial(static_cast<uint32_t>(seed.seed));
  rules_->on_start(*this);
}

void Simulation::run_tick(Tick tick) {
  assert(tick > now_);
  now_ = next_shown_ = tick;
  neighbours_sorted_ = false;
  advance_mirrors();
  entities_.each(KindId::kPlayer, [&](EntityRecord& player) {
    entities_.prefetch(player.index);
    player.avatar->timeline.advance(stage_, player.entity.state, tick);
  });
  entities_.each(KindId::kPlayer, [&](EntityRecord& player) {
    if (!player.has_commands) return;
    player.has_commands =
        player.avatar->commands.run_due(tick, [&](const auto& waiting) { return run_command(player, waiting); });
  });
  rules_->on_tick(*this);
  record_shown();
}

bool Simulation::run_command(EntityRecord& player, const CommandQueue::Waiting& waiting) {
  const Command command{waiting.request.id, static_cast<int32_t>(waiting.request.argument)};
  CommandResult result{.serial = waiting.request.serial};
  State& state = player.entity.state;
  if (!model().game().state_allows(state, command)) {
    outbox_.command_resolved(player, result);
    return false;
  }

  Timeline& timeline = player.avatar->timeline;
  const Config& config = model().config();
  RunningCommand context(*this);
  context.command = command;
  context.player = player.entity.id;
  const Vec3 shown = shown_motion(player).position - (config.send.presume ? timeline.jump() : Vec3{});
  context.origin = shown + clamp_length(model().player().position(state) - shown, stage_.send().position_tolerance_m);
  // It fires along the newest aim that the client gave, so it is judged by what the client saw when it gave that.
  const Tick aimed_at = std::max(waiting.asked_for, timeline.confirmed());
  const float claimed_ticks = static_cast<float>(now_ - aimed_at) +
                              static_cast<float>(waiting.request.view_delay) / CommandRequest::kDelaySteps;
  const Duration limit = std::min(waiting.plausible_rewind, config.session.max_rewind);
  context.rewind_seconds = std::min(claimed_ticks * model().rate().seconds(), static_cast<float>(to_seconds(limit)));

  State at_origin = state;
  model().player().set_position(at_origin, context.origin);
  if (const auto projectile = model().game().launch_from_state(at_origin, command)) {
    result.projectile = spawn(projectile->kind, projectile->state, player.entity.id);
  }
  timeline.push(stage_, state, Push::of(now_, command));
  rules_->on_command(*this, context);
  result.ran = true;
  result.ticks_late = now_ - waiting.asked_for;
  outbox_.command_resolved(player, result);
  return true;
}

void Simulation::record_shown() {
  const std::span<Vec3> positions = rewind_.start_frame(now_, entities_.end());
  for (EntityIndex index = 0; index < entities_.end(); ++index) {
    if (entities_.alive(index)) positions[index] = shown_motion(entities_[index]).position;
  }
  next_shown_ = now_ + 1;
}

Motion Simulation::shown_motion(const EntityRecord& record) const {
  const Layout& layout = model().layout(record.entity.kind);
  if (!record.avatar || model().config().send.presume) return layout.motion(record.entity.state);
  Motion held = layout.motion(record.avatar->timeline.confirmed_state(record.entity.state));
  held.velocity = {};
  return held;
}

const EntityRecord& Simulation::join(const PlayerInfo& player) {
  assert(has_room());
  const State state = rules_->on_join(*this, player);
  EntityRecord& record = entities_.add(entities_.next_id(), KindId::kPlayer, state, {});
  record.shown_since = next_shown_;
  record.avatar = std::make_unique<Avatar>(
      Avatar{Timeline(stage_, now_, state), CommandQueue(model()), player.id, std::string(player.name), player.team});
  ++players_;
  return record;
}

void Simulation::rejoin(EntityIndex player) { record_at(player).avatar->commands.forget_client(); }

void Simulation::leave(EntityIndex player) {
  rules_->on_leave(*this, entities_[player].entity.id);
  entities_.remove(record_at(player));
  --players_;
}

Timeline::Verdict Simulation::receive_inputs(EntityIndex player, const InputBatch& batch) {
  EntityRecord& record = record_at(player);
  return record.avatar->timeline.receive(stage_, record.entity.state, batch);
}

void Simulation::receive_command(EntityIndex player, const CommandRequest& request, Duration plausible_rewind) {
  EntityRecord& record = record_at(player);
  record.has_commands = true;
  const Tick asked_for{widen(request.tick_low, now_.count)};
  if (!record.avatar->commands.offer(model(), {request, asked_for, plausible_rewind}, now_)) {
    outbox_.command_resolved(record, {.serial = request.serial});
  }
}

void Simulation::receive_message(EntityIndex player, Bytes message) {
  rules_->on_message(*this, entities_[player].entity.id, message);
}

void Simulation::set_send(const SendConfig& send) {
  stage_.set_send(send);
  entities_.each(KindId::kPlayer, [&](EntityRecord& player) { player.avatar->timeline.retune(stage_); });
}

uint64_t Simulation::state_hash() const {
  Hash hash;
  hash.add(now_.count);
  hash.add(Random(random_).next());
  add_state(hash, model().shared(), *world().shared);
  for (EntityIndex index = 0; index < entities_.end(); ++index) {
    if (!entities_.alive(index)) continue;
    const EntityRecord& record = entities_[index];
    hash.add(static_cast<uint32_t>(record.entity.id));
    add_state(hash, model().layout(record.entity.kind), record.entity.state);
    if (!record.avatar) continue;
    hash.add(record.avatar->timeline.confirmed().count);
    for (size_t group = 0; group < kMaxCooldownGroups; ++group) hash.add(record.avatar->commands.ready(group).count);
  }
  return hash.value();
}

}  // namespace reckon
