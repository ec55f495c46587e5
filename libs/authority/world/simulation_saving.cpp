// How a Simulation, and each entity in it, is saved and carried on from.
#include "authority/history/formats.h"
#include "authority/world/simulation.h"

namespace reckon {
namespace {

/// A restored zone passes over the ids that it may have given out in the time that was lost.
constexpr uint32_t kSerialsLostInACrash = 1 << 14;

void add_point(google::protobuf::RepeatedField<float>& list, Vec3 point) {
  for (const float value : {point.x, point.y, point.z}) list.Add(value);
}

Vec3 point_at(const google::protobuf::RepeatedField<float>& list, int index) {
  return {list[3 * index], list[3 * index + 1], list[3 * index + 2]};
}

}  // namespace

void Timeline::save(const Stage& stage, const State& state, v1::SavedTimeline& saved) const {
  const Model& model = stage.model();
  saved.set_confirmed(confirmed_.count);
  saved.set_newest_received(newest_received_.count);
  saved.set_frozen(frozen_);
  write_words(model.player(), confirmed_state(state), *saved.mutable_confirmed_state());
  for (const uint32_t word : presumption_.words(model)) saved.add_presumption(word);
  for (const uint32_t word : confirmed_presumption_.words(model)) saved.add_confirmed_presumption(word);
  for (const Push& push : pushes_) {
    v1::SavedPush& out = *saved.add_pushes();
    out.set_tick(push.tick.count);
    out.set_op(static_cast<uint32_t>(push.op));
    out.set_target(push.target);
    out.set_word(push.word);
  }
  for (Tick tick = now_ + 1; tick <= newest_received_; ++tick) {
    const Input* input = early_input(tick);
    if (input == nullptr) continue;
    v1::SavedInput& out = *saved.add_early();
    out.set_tick(tick.count);
    const InputCodes codes = to_codes(model.input(), *input);
    out.mutable_codes()->Add(codes.begin(), codes.begin() + std::ssize(model.input().fields()));
  }
  for (Tick tick = confirmed_; tick <= now_; ++tick) add_point(*saved.mutable_shown(), limit_.shown(tick));
  saved.set_rewrite_budget(limit_.budget());
}

void Timeline::load(const Stage& stage, const v1::SavedTimeline& saved) {
  const Model& model = stage.model();
  const int shown = saved.shown_size() / 3;
  // With other settings, the unconfirmed path may be longer than this zone keeps. It then stands as it is.
  if (shown == 0 || shown > model.rate().ticks(model.config().session.freeze_after) + 2) return;
  if (saved.confirmed() != now_.count - shown + 1) return;
  confirmed_ = Tick{saved.confirmed()};
  newest_received_ = std::clamp(Tick{saved.newest_received()}, Tick{}, now_ + model.rate().ticks(kMaxLead));
  frozen_ = saved.frozen();
  confirmed_state_ = read_words(model.player(), saved.confirmed_state());
  presumption_.set_words(model, {saved.presumption().data(), static_cast<size_t>(saved.presumption_size())});
  confirmed_presumption_.set_words(
      model, {saved.confirmed_presumption().data(), static_cast<size_t>(saved.confirmed_presumption_size())});
  for (const v1::SavedPush& push : saved.pushes()) {
    const auto op = static_cast<Push::Op>(push.op());
    const bool sound =
        op == Push::Op::kCommand || (op < Push::Op::kCommand && push.target() < model.player().fields().size());
    if (sound && pushes_.size() < kMaxPushes && push.tick() > confirmed_.count && push.tick() <= now_.count) {
      pushes_.push_back({Tick{push.tick()}, op, static_cast<uint8_t>(push.target()), push.word()});
    }
  }
  for (const v1::SavedInput& input : saved.early()) {
    InputCodes codes{};
    std::copy_n(input.codes().begin(), std::min<size_t>(input.codes_size(), codes.size()), codes.begin());
    early_[input.tick()] = {Tick{input.tick()}, from_codes(model.input(), codes)};
  }
  for (int i = 0; i < shown; ++i) limit_.record_shown(confirmed_ + i, point_at(saved.shown(), i));
  limit_.set_budget(saved.rewrite_budget());
}

void CommandQueue::save(Tick now, v1::SavedPlayer& saved) const {
  size_t used = table_.size();
  while (used > 0 && table_[used - 1] == 0) --used;
  for (size_t group = 0; group < used; ++group) {
    saved.add_cooldown_ticks(table_[group]);
    saved.add_ready_in_ticks(std::max<int64_t>(groups_[group].ready - now, 0));
    const std::optional<Waiting>& waiting = groups_[group].waiting;
    if (!waiting || !saved.has_timeline()) continue;
    std::array<uint8_t, 32> buffer{};
    BitWriter bits(buffer);
    encode(bits, waiting->request);
    v1::SavedCommand& out = *saved.mutable_timeline()->add_commands();
    out.set_request(bits.written().data(), bits.written().size());
    out.set_asked_for(waiting->asked_for.count);
    out.set_plausible_rewind_ns(waiting->plausible_rewind.count());
  }
}

void CommandQueue::load(const Model& model, Tick saved_at, const v1::SavedPlayer& saved) {
  const int count = std::min({saved.cooldown_ticks_size(), saved.ready_in_ticks_size(), int{kMaxCooldownGroups}});
  for (int group = 0; group < count; ++group) {
    if (saved.cooldown_ticks(group) > 0) table_[group] = saved.cooldown_ticks(group);
    groups_[group].ready = saved_at + saved.ready_in_ticks(group);
  }
  for (const v1::SavedCommand& command : saved.timeline().commands()) {
    Waiting waiting{
        {}, std::max(Tick{command.asked_for()}, Tick{}), Duration(command.plausible_rewind_ns() & INT64_MAX)};
    BitReader bits(bytes_of(command.request()));
    if (decode(bits, waiting.request)) offer(model, waiting, saved_at);
  }
}

void Simulation::save_entity(const EntityRecord& record, Depth depth, v1::SavedEntity& saved) const {
  const Entity& entity = record.entity;
  saved.set_id(static_cast<uint32_t>(entity.id));
  saved.set_kind(static_cast<uint32_t>(entity.kind));
  saved.set_owner(static_cast<uint32_t>(entity.owner));
  saved.set_teleports(record.teleports);
  write_words(model().layout(entity.kind), entity.state, *saved.mutable_state());
  if (depth == Depth::kMirror) {
    saved.set_lagging(record.is_lagging());
    return;
  }
  for (int ago = 0; depth == Depth::kLiveZone; ++ago) {
    const std::optional<Vec3> position = rewind_.at(record, now_ - ago);
    if (!position) break;
    add_point(*saved.mutable_trail(), *position);
  }
  if (!record.avatar) return;
  const Avatar& avatar = *record.avatar;
  v1::SavedPlayer& player = *saved.mutable_player();
  player.set_id(static_cast<uint64_t>(avatar.player));
  player.set_name(avatar.name);
  player.set_team(avatar.team);
  if (depth != Depth::kCheckpoint) avatar.timeline.save(stage_, entity.state, *player.mutable_timeline());
  avatar.commands.save(now_, player);
}

void Simulation::save(v1::Checkpoint& saved) const {
  saved.set_game(std::string(model().definition().name));
  saved.set_game_version(model().definition().version);
  saved.set_tick(now_.count);
  saved.set_description(model().description().data(), model().description().size());
  saved.set_random(random_.state());
  saved.set_last_serial(entities_.last_serial());
  saved.set_started(started_.count);
  if (result_) saved.set_result(*result_);
  write_words(model().shared(), *world().shared, *saved.mutable_shared());
}

void Simulation::restore(const v1::Checkpoint& saved) {
  const bool live = Tick{saved.tick()} == now_;
  random_ = Random(saved.random());
  started_ = std::clamp(Tick{saved.started()}, Tick{}, now_);
  entities_.set_last_serial(saved.last_serial() + (live ? 0 : kSerialsLostInACrash));
  if (saved.has_result()) result_ = saved.result();
  stage_.set_shared({}, read_words(model().shared(), saved.shared()));
  for (const v1::SavedEntity& entity : saved.entities()) adopt(entity, Tick{saved.tick()});
}

EntityRecord* Simulation::place(const v1::SavedEntity& saved) {
  if (!is_sound(model(), saved)) return nullptr;
  const auto kind = static_cast<KindId>(saved.kind());
  EntityRecord* record = entities_.find(EntityId{saved.id()});
  if (record != nullptr && (entities_.owned(record->index) || record->entity.kind != kind)) return nullptr;
  if (record == nullptr) {
    if (entities_.full()) return nullptr;
    record = &entities_.add(EntityId{saved.id()}, kind, {}, {});
    record->shown_since = next_shown_;
    record->teleports = saved.teleports();
  }
  if (kind != KindId::kPlayer) record->entity.owner = EntityId{saved.owner()};
  if (std::exchange(record->teleports, saved.teleports()) != record->teleports) record->shown_since = next_shown_;
  return record;
}

void Simulation::adopt(const v1::SavedEntity& saved, Tick saved_at) {
  EntityRecord* record = saved.has_player() == (saved.kind() == 0) ? place(saved) : nullptr;
  if (record == nullptr) return;
  entities_.set_mirror(*record, false);
  State& state = record->entity.state;
  state = read_words(model().layout(record->entity.kind), saved.state());
  for (int ago = 0; ago < saved.trail_size() / 3 && saved_at == now_; ++ago) {
    if (rewind_.remember(*record, now_, ago, point_at(saved.trail(), ago))) record->shown_since = now_ - ago;
  }
  if (!saved.has_player()) return;

  const v1::SavedPlayer& player = saved.player();
  const bool live = player.has_timeline() && saved_at <= now_ && now_ - saved_at <= model().rate().ticks(kMaxLead);
  const Tick from = live ? saved_at : now_;
  record->avatar = std::make_unique<Avatar>(Avatar{Timeline(stage_, from, state), CommandQueue(model()),
                                                   PlayerId{player.id()}, player.name(), player.team()});
  ++players_;
  if (live) record->avatar->timeline.load(stage_, player.timeline());
  record->avatar->commands.load(model(), std::min(saved_at, now_), player);
  record->has_commands = true;
  for (Tick tick = from + 1; tick <= now_; ++tick) record->avatar->timeline.advance(stage_, state, tick);
}

}  // namespace reckon
