#include "support/cluster/journal_watch.h"

#include <fmt/format.h>
#include <google/protobuf/util/message_differencer.h>

namespace reckon::testing {
namespace {

constexpr uint8_t kOwnZone = 255;

std::array<uint8_t, 5> message_of(uint8_t from, int32_t number) {
  std::array<uint8_t, 5> message{from};
  std::memcpy(&message[1], &number, sizeof number);
  return message;
}

bool owns(const HostedZone& hosted, EntityId id) {
  const EntityRecord* record = hosted.simulation().entities().find(id);
  return record != nullptr && hosted.simulation().entities().owned(record->index);
}

bool keeps_parcel(const HostedZone& hosted, EntityId id) {
  std::vector<RowKey> rows;
  hosted.borders().list_rows(rows);
  return std::ranges::any_of(rows, [&](RowKey row) { return row.table == Table::kSent && EntityId{row.part} == id; });
}

/// But for what the journal leaves out on purpose.
bool is_same_zone(v1::Checkpoint saved, v1::Checkpoint folded, std::string& differences) {
  for (v1::Checkpoint* each : {&saved, &folded}) {
    for (v1::SavedEntity& entity : *each->mutable_entities()) {
      if (!entity.has_player()) continue;
      v1::SavedTimeline& timeline = *entity.mutable_player()->mutable_timeline();
      auto& pushes = *timeline.mutable_pushes();
      pushes.erase(std::remove_if(pushes.begin(), pushes.end(),
                                  [&](const auto& push) { return push.tick() <= timeline.confirmed(); }),
                   pushes.end());
    }
  }
  google::protobuf::util::MessageDifferencer differencer;
  differencer.ReportDifferencesToString(&differences);
  differencer.set_message_field_comparison(google::protobuf::util::MessageDifferencer::EQUIVALENT);
  for (const char* name :
       {"newest_received", "presumption", "confirmed_presumption", "early", "shown", "paid_m", "rewrite_budget"})
    differencer.IgnoreField(v1::SavedTimeline::descriptor()->FindFieldByName(name));
  for (const char* name : {"last_sent", "newest_received", "rtt_ns", "message_bytes_used"})
    differencer.IgnoreField(v1::SavedChannel::descriptor()->FindFieldByName(name));
  return differencer.Compare(saved, folded);
}

}  // namespace

JournalWatch::JournalWatch(Cluster& cluster) : cluster_(cluster) {
  script().on_tick = [this](ZoneAccess& zone) { play(zone); };
  script().on_recover = [this](ZoneAccess& zone, const Recovery& recovery) { on_recover(zone, recovery); };
  cluster.on_step = [this] {
    note_what_is_shown();
    for (ClusterPlayer& player : cluster_.players) check_client(player);
    if (!allowed_loss_) count_entities();
  };
}

JournalWatch::~JournalWatch() {
  script() = {};
  cluster_.on_step = nullptr;
}

std::vector<ZoneId> JournalWatch::zones() const {
  std::vector<ZoneId> all(cluster_.model().config().world.cell_count());
  for (uint32_t cell = 0; cell < all.size(); ++cell) all[cell] = world_zone(0, cell);
  return all;
}

ZoneId JournalWatch::zone_of(const ZoneAccess& zone) const {
  return world_zone(0, cluster_.model().config().world.cell_at(zone.area().centre()));
}

void JournalWatch::play(ZoneAccess& zone) {
  const Vec3 centre = zone.world().bounds.centre();
  const auto [clerk, is_new] = clerks_.try_emplace(zone_of(zone));
  if (is_new) {
    clerk->second = zone.spawn(kPet, State::of(Pet{zone.area().centre(), 100}), {});
    for (int i = 0; i < 2; ++i) pets_.push_back(zone.spawn(kPet, State::of(Pet{zone.area().centre(), i}), {}));
  }
  zone.each(kPet, [&](const Entity& entity) {
    auto pet = entity.state.as<Pet>();
    if (pet.hunger >= 100) return;
    const auto turn = static_cast<int64_t>(entity.id) % 45 + zone.tick().count % 45;
    pet.position = centre + rotated({6, 0, 0}, 8 * static_cast<float>(turn));
    zone.set(entity.id, State::of(pet));
  });
  zone.each(KindId::kPlayer, [&](const Entity& entity) {
    zone.edit<arena::Player>(entity.id, [&](arena::Player& player) {
      if (++player.score % 5 == 0) zone.send(entity.id, message_of(kOwnZone, player.score));
    });
  });
  if (zone.tick().count % 4 != 0) return;
  zone.edit<Pet>(clerk->second, [&](Pet& pet) {
    ++pet.hunger;
    zone.each_near(centre, 20, [&](const Entity& entity) {
      if (entity.kind != KindId::kPlayer || zone.owns(entity.id)) return;
      zone.send(entity.id, message_of(cell_of(zone_of(zone)), pet.hunger));
      if (!cluster_.is_superseded(cluster_.running->node->host().find(zone_of(zone))->lease()))
        sent_.push_back({zone_of(zone), zone.tick(), entity.id, pet.hunger});
    });
  });
}

void JournalWatch::on_recover(const ZoneAccess& zone, const Recovery& recovery) {
  ++recoveries_;
  const ZoneId id = zone_of(zone);
  const auto last = std::prev(shown_.upper_bound({id, UINT64_MAX}));
  recovered_[id] = {.epoch = last->first.second, .tick = recovery.last_tick};
  std::erase_if(sent_, [&](const Sent& sent) { return sent.zone == id && sent.tick > recovery.last_tick; });
  const int64_t lost = last->second.tick - recovery.last_tick;
  if (recovery.from_checkpoint && !allowed_loss_) cluster_.complain("a zone went back to its checkpoint");
  if (lost > cluster_.model().rate().ticks(allowed_loss_.value_or(0s)))
    cluster_.complain(fmt::format("zone {} lost {} ticks that it had shown", cell_of(id), lost));
}

void JournalWatch::note_what_is_shown() {
  for (const Cluster::Server& server : cluster_.servers) {
    if (!server.node) continue;
    for (const auto& [id, hosted] : server.node->host().zones()) {
      Shown& shown = shown_[{id, hosted->lease().epoch()}];
      const int64_t edition = hosted->zone().publisher().edition();
      if (std::exchange(shown.edition, edition) == edition || server.offline) continue;
      shown.tick = hosted->simulation().tick();
      const Shown& recovered = recovered_[id];
      const bool is_watched = std::ranges::any_of(cluster_.players, [&](const ClusterPlayer& player) {
        const Session* session = hosted->zone().session_of(player.id);
        return session != nullptr && session->connection && player.client.zone() == id && player.moves == 0;
      });
      if (!allowed_loss_ && is_watched && hosted->lease().epoch() <= recovered.epoch && shown.tick > recovered.tick)
        cluster_.complain(server.id() + " showed a tick after it was replaced");
    }
  }
}

void JournalWatch::check_client(ClusterPlayer& player) {
  if (player.client.status() != Client::Status::kPlaying) return;
  Account& account = accounts_[player.name];
  // Going back is what the rules are told of.
  const bool may_go_back = allowed_loss_ && recoveries_ > 0;
  const auto complain = [&](const std::string& what) {
    if (!may_go_back) cluster_.complain(player.name + " " + what);
  };
  const int32_t coins = player.client.prediction().confirmed_state().as<arena::Player>().score;
  if (coins < std::exchange(account.coins, coins)) complain("lost coins");
  if (std::exchange(player.recoveries, 0) > 0) complain("lost its stream");
  for (const std::vector<uint8_t>& message : std::exchange(player.messages, {})) {
    const auto number = static_cast<int32_t>(BitReader(Bytes(message).subspan(1)).read(32));
    if (message[0] != kOwnZone) {
      if (!account.from_neighbours.emplace(message[0], number).second) complain("got a neighbour's message twice");
    } else if (const int32_t last = std::exchange(account.last_message, number); last != 0 && number != last + 5) {
      complain(fmt::format("heard of coin {} after {}", number, last));
    }
  }
}

void JournalWatch::count_entities() {
  std::vector<const HostedZone*> running;
  for (const ZoneId id : zones()) {
    const HostedZone* hosted = cluster_.hosted(id);
    if (hosted != nullptr && !cluster_.is_superseded(hosted->lease())) running.push_back(hosted);
  }
  std::vector<EntityId> all = pets_;
  for (const ClusterPlayer& player : cluster_.players) {
    if (player.client.status() == Client::Status::kPlaying) all.push_back(player.client.entity());
  }
  for (const EntityId id : all) {
    const auto owners = std::ranges::count_if(running, [&](const HostedZone* hosted) { return owns(*hosted, id); });
    if (owners > 1) cluster_.complain(fmt::format("entity {} is in two zones", static_cast<uint32_t>(id)));
    if (owners > 0 || running.size() < zones().size()) continue;
    if (std::ranges::none_of(running, [&](const HostedZone* hosted) { return keeps_parcel(*hosted, id); }))
      cluster_.complain(fmt::format("entity {} is in no zone", static_cast<uint32_t>(id)));
  }
}

void JournalWatch::expect_neighbours_messages(Duration age) {
  for (const ClusterPlayer& player : cluster_.players) {
    for (const Sent& sent : sent_) {
      const bool is_due =
          sent.to == player.client.entity() && cluster_.model().rate().time_of(sent.tick) < cluster_.now() - age;
      if (is_due && !accounts_[player.name].from_neighbours.contains({cell_of(sent.zone), sent.number}))
        cluster_.complain(fmt::format("{} missed what zone {} sent at {} ms", player.name, cell_of(sent.zone),
                                      unix_ms(cluster_.model().rate().time_of(sent.tick)) % 1'000'000));
    }
  }
}

bool JournalWatch::is_protected() const {
  const auto has_standby = [&](ZoneId id) {
    const HostedZone* hosted = cluster_.hosted(id);
    const Cluster::Server* standby = cluster_.standby_of(id);
    return standby != nullptr && standby->node && hosted->journal().is_caught_up(cluster_.now()) &&
           !hosted->is_moving() && !cluster_.is_superseded(hosted->lease());
  };
  const auto is_ready = [&](const ClusterPlayer& player) {
    const std::vector<HostedZone*> homes = cluster_.homes_of(player);
    if (!player.is_playing() || homes.size() != 1) return false;
    const Session& session = *homes[0]->zone().session_of(player.id);
    const ServerKey standby = cluster_.standby_of(homes[0]->zone().id())->node->host().directory().self().key();
    return session.is_attended(cluster_.now()) && std::ranges::count(session.reach.connected, standby) > 0;
  };
  return std::ranges::all_of(zones(), has_standby) && std::ranges::all_of(cluster_.players, is_ready);
}

void JournalWatch::compare_folds() {
  for (const ZoneId id : zones()) {
    Cluster::Server* owner = cluster_.owner_of(id);
    const Cluster::Server* standby = cluster_.standby_of(id);
    if (standby == nullptr) continue;
    HostedZone& hosted = *cluster_.hosted(id);
    hosted.journal().write(cluster_.now());
    v1::Checkpoint saved;
    hosted.save(SaveDepth::kDoubtful, saved);
    owner->paused = true;
    cluster_.run(5ms);
    owner->paused = false;
    const JournalFold* fold = standby->node->followers().fold_of(hosted.lease());
    if (fold == nullptr) continue;
    std::string differences;
    if (!is_same_zone(saved, fold->to_checkpoint(), differences))
      cluster_.complain("a standby differs: " + differences);
  }
}

}  // namespace reckon::testing
