#include "fleet/borders/handoffs.h"

#include "authority/history/formats.h"
#include "authority/zone.h"
#include "fleet/peers/peers.h"

namespace reckon {
namespace {

constexpr Duration kKeepListingFor = 200ms;
constexpr float kConnectAheadM = 20;
/// A player waits this long for its client to connect to the next server. Then it goes anyway, and the client is sent
/// on.
constexpr Duration kWaitForClient = 2s;
constexpr Duration kResendAfter = 1s;
/// Beyond the time for which a client looks for its player, a parcel is of no use. The receiver remembers it for
/// longer.
constexpr Duration kKeepSentFor = 30s;
constexpr Duration kKeepTakenFor = 35s;
constexpr size_t kMaxSent = 16384;

}  // namespace

void Handoffs::add_servers_near(Vec3 position, std::vector<const ServerInfo*>& servers) const {
  if (zone_.simulation().area().contains(position, kConnectAheadM)) return;
  for (const float dy : {0.0F, -kConnectAheadM, kConnectAheadM}) {
    for (const float dx : {0.0F, -kConnectAheadM, kConnectAheadM}) {
      const ServerInfo* server = sender_.server_of(zone_.model().config().world.cell_at(position + Vec3{dx, dy, 0}));
      if (server != nullptr && !sender_.is_here(server) && std::ranges::count(servers, server) == 0)
        servers.push_back(server);
    }
  }
}

void Handoffs::send_parcels(Time now) {
  const Entities& entities = zone_.simulation().entities();
  for (const Grid::Point& point : zone_.publisher().grid().points()) {
    const std::optional<uint32_t> cell =
        entities.owned(point.index) ? ownership_.next_owner({point.x, point.y, 0}) : std::nullopt;
    if (cell && is_ready(entities[point.index], *cell, now)) hand_over(entities[point.index], *cell, now);
  }

  const TickRate& rate = zone_.model().rate();
  const Tick tick = zone_.simulation().tick();
  std::erase_if(sent_, [&](const Sent& sent) { return tick.count - sent.kept.tick() > rate.ticks(kKeepSentFor); });
  while (!taken_.empty() && tick.count - taken_.front().entity.tick() > rate.ticks(kKeepTakenFor)) taken_.pop_front();
  for (Sent& sent : sent_) {
    if (tick - sent.last_sent < rate.ticks(kResendAfter)) continue;
    const Directory::Entry* home = sender_.host().directory.find(sender_.zone_of(sent.kept.cell()));
    if (home != nullptr && sent.received_in != home->epoch) resend(sent);
  }
}

bool Handoffs::is_ready(const EntityRecord& record, uint32_t cell, Time now) {
  const ServerInfo* server = sender_.server_of(cell);
  if (server == nullptr || sent_.size() >= kMaxSent || !mirrors_.may_hand_to(cell)) return false;
  if (!sender_.is_here(server) && !sender_.host().peers.is_responsive(server->id, now)) return false;
  const Session* session = zone_.session_of(record.index);
  if (session == nullptr) return true;
  if (!session->connection || session->ending) return false;
  const bool connected = sender_.is_here(server) || std::ranges::count(session->reach.connected, server->key()) > 0;
  if (connected && !session->announcing) return true;

  const Tick tick = zone_.simulation().tick();
  const int64_t patience = zone_.model().rate().ticks(kWaitForClient);
  Tick& waiting_since = waiting_since_[record];
  if (tick - waiting_since > 2 * patience) waiting_since = tick;
  return tick - waiting_since > patience && session->is_heard(now);
}

void Handoffs::hand_over(const EntityRecord& record, uint32_t cell, Time now) {
  const Tick tick = zone_.simulation().tick();
  const Tick listed_until = tick + zone_.model().rate().ticks(kKeepListingFor);
  waiting_since_[record] = {};
  if (record.avatar) ++sender_.host().stats.handoffs_out;

  v1::PeerMessage message;
  *message.mutable_parcel()->mutable_formats() = zone_.formats();
  Sent& sent = sent_.emplace_back(Sent{.last_sent = tick});
  sent.kept.set_cell(cell);
  sent.kept.set_tick(tick.count);
  ownership_.hand_to(cell, record, listed_until, now, [&] {
    zone_.save_entity(record, SaveDepth::kLive, *message.mutable_parcel()->mutable_entity());
    // The receiver may carry the channel on and then crash, so a second copy goes without it.
    zone_.save_entity(record, SaveDepth::kCheckpoint, *sent.kept.mutable_entity());
  });
  mirrors_.keep_listing(record.entity.id, cell, listed_until);
  sender_.send(cell, tick, std::move(message));
}

void Handoffs::resend(Sent& sent) {
  sent.last_sent = zone_.simulation().tick();
  sent.received_in.reset();
  v1::PeerMessage message;
  *message.mutable_parcel()->mutable_formats() = zone_.formats();
  *message.mutable_parcel()->mutable_entity() = sent.kept.entity();
  message.mutable_parcel()->set_tick(sent.kept.tick());
  sender_.send(sent.kept.cell(), {}, std::move(message));
}

void Handoffs::send_again(uint32_t cell) {
  for (Sent& sent : sent_) {
    if (sent.kept.cell() == cell) resend(sent);
  }
}

void Handoffs::take_parcel(uint32_t cell, Tick tick, v1::Parcel& parcel, Time now) {
  v1::SavedEntity& entity = *parcel.mutable_entity();
  const bool is_copy = parcel.has_tick();
  const auto same = [&](const Taken& taken) {
    return taken.entity.id() == entity.id() && taken.entity.term() == entity.term();
  };
  if (const auto before = std::ranges::find_if(taken_, same); before != taken_.end()) {
    send_receipt(*before);
    return;
  }
  Taken taken;
  taken.entity.set_id(entity.id());
  taken.entity.set_term(entity.term());
  taken.entity.set_cell(cell);
  taken.entity.set_tick(zone_.simulation().tick().count);

  if (Translator(zone_.model(), zone_.formats(), parcel.formats()).translate(entity) &&
      ownership_.make_way_for(entity, cell, now)) {
    const Tick saved_at = is_copy ? sound_tick(parcel.tick()) : tick;
    // With no receipt, it comes again when there may be room.
    if (!ownership_.take(std::move(entity), saved_at, is_copy, now)) return;
    const EntityRecord* record = zone_.simulation().entities().find(EntityId{taken.entity.id()});
    if (Session* session = record != nullptr ? zone_.session_of(record->index) : nullptr) {
      zone_.lifecycle().attach_if_connected(*session, now);
      ZoneStats& stats = sender_.host().stats;
      ++stats.handoffs_in;
      const TickRate& rate = zone_.model().rate();
      if (!is_copy) stats.handoff_pause.add(std::max(to_seconds(now - rate.time_of(tick + 1)), 0.0));
    }
  }
  send_receipt(taken_.emplace_back(std::move(taken)));
}

void Handoffs::send_receipt(const Taken& taken) {
  v1::PeerMessage message;
  v1::Receipt& receipt = *message.mutable_receipt();
  receipt.set_entity(taken.entity.id());
  receipt.set_term(taken.entity.term());
  receipt.set_checkpointed(taken.checkpointed);
  sender_.send(taken.entity.cell(), {}, std::move(message));
}

void Handoffs::take_receipt(const v1::Receipt& receipt, uint64_t epoch) {
  const auto sent = std::ranges::find_if(sent_, [&](const Sent& each) {
    return each.kept.entity().id() == receipt.entity() && each.kept.entity().term() == receipt.term();
  });
  if (sent == sent_.end()) return;
  sent->received_in = epoch;
  if (receipt.checkpointed()) sent_.erase(sent);
}

void Handoffs::on_checkpointed(Tick tick) {
  for (Taken& taken : taken_) {
    if (taken.entity.tick() < tick.count && !std::exchange(taken.checkpointed, true)) send_receipt(taken);
  }
}

void Handoffs::save(v1::Checkpoint& saved) const {
  for (const Sent& sent : sent_) *saved.add_sent() = sent.kept;
  for (const Taken& taken : taken_) *saved.add_taken() = taken.entity;
}

void Handoffs::restore(const v1::Checkpoint& saved) {
  for (const v1::SentEntity& sent : saved.sent()) {
    if (is_sound(Tick{sent.tick()})) sent_.push_back({sent, Tick{sent.tick()}});
  }
  // The senders of all but the last few have had their receipts long since.
  const int64_t lately = saved.tick() - zone_.model().rate().ticks(2 * kResendAfter);
  for (const v1::TakenEntity& taken : saved.taken()) {
    if (is_sound(Tick{taken.tick()})) taken_.push_back({taken, taken.tick() < lately});
  }
}

}  // namespace reckon
