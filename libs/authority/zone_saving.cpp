// How a zone's entities and sessions leave it, in a checkpoint or across a border, and how they come in.
#include "authority/zone.h"

namespace reckon {
namespace {

void save_keys(const std::vector<ServerKey>& keys, google::protobuf::RepeatedField<uint32_t>& saved) {
  for (const ServerKey key : keys) saved.Add(static_cast<uint32_t>(key));
}

std::vector<ServerKey> load_keys(const google::protobuf::RepeatedField<uint32_t>& saved) {
  std::vector<ServerKey> keys(saved.size());
  std::ranges::transform(saved, keys.begin(), [](uint32_t key) { return ServerKey{key}; });
  return keys;
}

void save_channel(const Session& session, v1::SavedChannel& saved) {
  const Acks& acks = session.channel.acks();
  const ReliableStream::Position stream = session.channel.stream().position();
  saved.set_epoch(session.channel_id);
  saved.set_last_sent(acks.last_sent());
  saved.set_newest_received(acks.newest_received());
  saved.set_rtt_ns(acks.rtt().smoothed().count());
  saved.set_bytes_acked(stream.acked);
  saved.set_unacked(stream.unacked.data(), stream.unacked.size());
  saved.set_bytes_received(stream.received);
  saved.set_unread(stream.unread.data(), stream.unread.size());
  if (session.phase == Session::Phase::kWelcoming) saved.set_welcome_ends_at(session.welcome_ends_at);
  saved.set_description(session.description);
  saved.set_message_bytes_used(session.message_credit.used());
  save_keys(session.reach.tokens, *saved.mutable_passes());
  save_keys(session.reach.connected, *saved.mutable_connected());
  save_keys(session.reach.wanted, *saved.mutable_wanted());
}

void load_channel(const v1::SavedChannel& saved, Session& session) {
  const auto count = [](int64_t value) { return std::clamp<int64_t>(value, 0, INT64_MAX / 2); };
  RttEstimate rtt;
  rtt.add(std::clamp<Duration>(Duration(saved.rtt_ns()), 0s, 1min));
  session.channel_id = saved.epoch();
  session.channel = Channel(
      Acks::continuing(count(saved.last_sent()), count(saved.newest_received()), rtt),
      {count(saved.bytes_acked()), bytes_of(saved.unacked()), count(saved.bytes_received()), bytes_of(saved.unread())});
  session.phase = saved.has_welcome_ends_at() ? Session::Phase::kWelcoming : Session::Phase::kPlaying;
  session.welcome_ends_at = saved.welcome_ends_at();
  session.description = saved.description();
  session.message_credit.spend(saved.message_bytes_used());
  session.reach = {load_keys(saved.passes()), load_keys(saved.connected()), load_keys(saved.wanted())};
}

}  // namespace

Zone::Papers& Zone::papers(const EntityRecord& record) {
  if (record.index >= papers_.size()) papers_.resize(simulation_.entities().end());
  Papers& papers = papers_[record.index];
  if (papers.id != record.entity.id) papers = {record.entity.id};
  return papers;
}

uint64_t Zone::term_of(const EntityRecord& record) const {
  return record.index < papers_.size() && papers_[record.index].id == record.entity.id ? papers_[record.index].term : 0;
}

void Zone::save(Simulation::Depth depth, v1::Checkpoint& saved) const {
  saved.set_zone(static_cast<uint64_t>(id_));
  *saved.mutable_formats() = formats_;
  simulation_.save(saved);
  const Entities& entities = simulation_.entities();
  for (EntityIndex index = 0; index < entities.end(); ++index) {
    entities.prefetch(index);
    if (entities.owned(index)) save_entity(entities[index], depth, *saved.add_entities());
  }
}

void Zone::save_entity(const EntityRecord& record, Simulation::Depth depth, v1::SavedEntity& saved) const {
  simulation_.save_entity(record, depth, saved);
  saved.set_term(term_of(record));
  if (!saved.has_player()) return;
  const Session& session = *session_of(record.index);
  saved.mutable_player()->set_generation(session.admission.generation);
  if (depth == Simulation::Depth::kCheckpoint) return;
  // A channel that the client may never have heard of cannot be carried on.
  const bool unheard_of = session.announcing && session.takeover.afresh;
  if (session.has_channel() && !unheard_of) save_channel(session, *saved.mutable_player()->mutable_channel());
}

void Zone::restore_session(const v1::SavedEntity& saved, const EntityRecord& record, Time now) {
  papers(record).term = saved.term();
  if (!record.avatar) return;
  const v1::SavedPlayer& player = saved.player();
  Session& session = add_session({id_, PlayerId{player.id()}, player.name(), player.team(), player.generation(), true},
                                 record.index, now);
  if (!player.has_channel()) return;
  load_channel(player.channel(), session);
  if (session.description != model().fingerprint()) {
    post_welcome(session, session.description);
    return;
  }
  if (!model().shared().fields().empty()) post_shared(session);
  tell(session, SendChange{simulation_.stage().send()});
}

const EntityRecord* Zone::adopt(v1::SavedEntity saved, Tick tick, Time now) {
  const EntityId id{saved.id()};
  const Entities& entities = simulation_.entities();
  const EntityRecord* before = entities.find(id);
  const bool has_player = saved.has_player() && session_of(PlayerId{saved.player().id()}) != nullptr;
  if (has_player || (before != nullptr && entities.owned(before->index))) return nullptr;
  v1::Crossing crossing;
  crossing.set_tick(tick.count);
  *crossing.mutable_adopt() = std::move(saved);
  cross(crossing);
  const EntityRecord* record = entities.find(id);
  if (record == nullptr || !entities.owned(record->index)) return nullptr;
  restore_session(crossing.adopt(), *record, now);
  return record;
}

void Zone::give_up(const EntityRecord& record, bool keep_mirror) {
  if (Session* session = session_of(record.index)) {
    papers(record).name = record.avatar->name;
    unbind(*session);
    erase(*session);
  }
  v1::Crossing crossing;
  const auto id = static_cast<uint32_t>(record.entity.id);
  keep_mirror ? crossing.set_release(id) : crossing.set_forget(id);
  cross(crossing);
}

void Zone::cross(const v1::Crossing& crossing) {
  if (recorder_) recorder_->cross(crossing);
  simulation_.cross(crossing);
}

}  // namespace reckon
