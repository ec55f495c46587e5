#include "authority/world/simulation.h"

#include "authority/history/saved_state.h"
#include "authority/world/mirror_state.h"
#include "wire/sequence.h"

namespace reckon {
namespace {

class RunningCommand final : public CommandContext {
 public:
  explicit RunningCommand(const ZoneState& zone) : zone_(zone) {}

  [[nodiscard]] std::optional<Vec3> seen_position(EntityId id) const override {
    const EntityRecord* record = zone_.entities.find(id);
    if (record == nullptr) return std::nullopt;
    return zone_.rewind.position(*record, rewind_seconds / zone_.model().rate().seconds());
  }

 private:
  const ZoneState& zone_;
};

}  // namespace

Simulation::Simulation(const std::shared_ptr<const Model>& model, std::unique_ptr<Rules> rules, const ZoneSeed& seed,
                       Outbox& outbox, const v1::Checkpoint* saved, std::unique_ptr<RecordingSink> recording)
    : state_(model, seed, saved != nullptr ? saved->entities_size() : 0),
      rules_(std::move(rules)),
      outbox_(outbox),
      access_(state_, outbox) {
  if (recording) recorder_.emplace(state_, seed, saved, std::move(recording));
  if (saved != nullptr) {
    restore_state(state_, *saved);
    return;
  }
  // Entities that an earlier life of this zone spawned may live on in its neighbours.
  if (model->config().world.cell_count() > 1) state_.entities.set_last_serial(static_cast<uint32_t>(seed.seed));
  rules_->on_start(access_);
}

void Simulation::run_tick(Tick tick) {
  assert(tick > state_.now);
  state_.now = state_.next_shown = tick;
  access_.forget_positions();
  advance_mirrors(state_);
  state_.entities.each(KindId::kPlayer, [&](EntityRecord& player) {
    state_.entities.prefetch(player.index);
    player.avatar->timeline.advance(state_.stage, player.entity.state, tick);
  });
  state_.entities.each(KindId::kPlayer, [&](EntityRecord& player) {
    if (!player.has_commands) return;
    player.has_commands =
        player.avatar->commands.run_due(tick, [&](const auto& waiting) { return run_command(player, waiting); });
  });
  rules_->on_tick(access_);
  state_.record_shown();
  if (recorder_) recorder_->tick();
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
  RunningCommand context(state_);
  context.command = command;
  context.player = player.entity.id;
  const Vec3 shown = shown_motion(player).position - (config.send.presume ? timeline.jump() : Vec3{});
  context.origin =
      shown + clamp_length(model().player().position(state) - shown, state_.stage.send().position_tolerance_m);
  // It fires along the newest aim that the client gave, so it is judged by what the client saw when it gave that.
  const Tick aimed_at = std::max(waiting.asked_for, timeline.confirmed());
  const float claimed_ticks = static_cast<float>(state_.now - aimed_at) +
                              static_cast<float>(waiting.request.view_delay) / CommandRequest::kDelaySteps;
  const Duration limit = std::min(waiting.plausible_rewind, config.session.max_rewind);
  context.rewind_seconds = std::min(claimed_ticks * model().rate().seconds(), static_cast<float>(to_seconds(limit)));

  State at_origin = state;
  model().player().set_position(at_origin, context.origin);
  if (const auto projectile = model().game().launch_from_state(at_origin, command)) {
    result.projectile = access_.spawn(projectile->kind, projectile->state, player.entity.id);
  }
  timeline.push(state_.stage, state, Push::of(state_.now, command));
  rules_->on_command(access_, context);
  result.ran = true;
  result.ticks_late = state_.now - waiting.asked_for;
  outbox_.command_resolved(player, result);
  return true;
}

const EntityRecord& Simulation::join(const PlayerInfo& player) {
  if (recorder_) recorder_->join(player);
  assert(has_room());
  const State state = rules_->on_join(access_, player);
  EntityRecord& record = state_.entities.add(state_.entities.next_id(), KindId::kPlayer, state, {});
  record.shown_since = state_.next_shown;
  record.avatar = std::make_unique<Avatar>(Avatar{Timeline(state_.stage, state_.now, state), CommandQueue(model()),
                                                  player.id, std::string(player.name), player.team});
  ++state_.players;
  return record;
}

void Simulation::rejoin(EntityIndex player) {
  if (recorder_) recorder_->rejoin(player);
  record_at(player).avatar->commands.forget_client();
}

void Simulation::leave(EntityIndex player) {
  if (recorder_) recorder_->leave(player);
  rules_->on_leave(access_, state_.entities[player].entity.id);
  state_.entities.remove(record_at(player));
  --state_.players;
}

Timeline::Verdict Simulation::receive_inputs(EntityIndex player, const InputBatch& batch) {
  if (recorder_) recorder_->inputs(player, batch);
  EntityRecord& record = record_at(player);
  return record.avatar->timeline.receive(state_.stage, record.entity.state, batch);
}

void Simulation::receive_command(EntityIndex player, const CommandRequest& request, Duration plausible_rewind) {
  if (recorder_) recorder_->command(player, request, plausible_rewind);
  EntityRecord& record = record_at(player);
  record.has_commands = true;
  const Tick asked_for{widen(request.tick_low, state_.now.count)};
  if (!record.avatar->commands.offer(model(), {request, asked_for, plausible_rewind}, state_.now)) {
    outbox_.command_resolved(record, {.serial = request.serial});
  }
}

void Simulation::receive_message(EntityIndex player, Bytes message) {
  if (recorder_) recorder_->message(player, message);
  rules_->on_message(access_, state_.entities[player].entity.id, message);
}

void Simulation::note_backlog(EntityIndex player, uint32_t bytes) {
  if (recorder_) recorder_->backlog(player, bytes);
  record_at(player).avatar->backlog = bytes;
  record_at(player).avatar->backlog_through = state_.next_shown;
}

void Simulation::set_send(const SendConfig& send) {
  if (recorder_) recorder_->set_send(send);
  state_.stage.set_send(send);
  state_.entities.each(KindId::kPlayer, [&](EntityRecord& player) { player.avatar->timeline.retune(state_.stage); });
}

void Simulation::cross(const v1::Crossing& crossing) {
  if (recorder_) recorder_->cross(crossing);
  const Tick tick = sound_tick(crossing.tick());
  access_.forget_positions();
  if (crossing.has_mirror()) put_mirror(state_, crossing.mirror(), tick);
  if (crossing.has_adopt()) adopt_entity(state_, crossing.adopt(), tick);
  if (const EntityRecord* edited = entities().find(EntityId{crossing.edit().entity()});
      edited != nullptr && entities().owned(edited->index))
    apply_edit(access_, model().layout(edited->entity.kind), crossing.edit());
  EntityRecord* record =
      state_.entities.find(EntityId{crossing.has_release() ? crossing.release() : crossing.forget()});
  if (record == nullptr) return;
  record->mirror = {.as_of = state_.now, .lagging = record->is_lagging()};
  if (std::exchange(record->avatar, nullptr)) --state_.players;
  crossing.has_release() ? state_.entities.set_mirror(*record, true) : state_.entities.remove(*record);
}

}  // namespace reckon
