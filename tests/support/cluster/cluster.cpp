#include "support/cluster/cluster.h"

#include "placement/leases/leasing.h"
#include "placement/seats/connect_tokens.h"
#include "placement/seats/player_name.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

constexpr Duration kLinkTimeout = 1500ms;
constexpr size_t kSocketDatagrams = 512;

bool is_server(const Address& address) { return address.host[0] == 10; }

}  // namespace

void Cluster::WatchedCipher::seal(MutableBytes sealed, Bytes plain, Bytes associated, Bytes nonce,
                                  const Key& key) const {
  Hash pair;
  pair.add(hash_of(key));
  pair.add(hash_of(nonce));
  if (!used_.insert(pair.value()).second) cluster_.complain("a key met a nonce twice");
  sodium_cipher().seal(sealed, plain, associated, nonce, key);
}

bool Cluster::WatchedCipher::open(MutableBytes plain, Bytes sealed, Bytes associated, Bytes nonce,
                                  const Key& key) const {
  return sodium_cipher().open(plain, sealed, associated, nonce, key);
}

Commit Cluster::WatchedStore::commit(const Transaction& transaction, Time now) {
  const Commit outcome = store_.commit(transaction, now);
  for (const auto& [ref, value, lifetime] : transaction.writes) {
    if (outcome == Commit::kDone) deadlines_[{ref.table, ref.key}] = now + lifetime;
    const bool is_lease = ref.table == tables::kLeases;
    if (outcome != Commit::kDone || !value || (!is_lease && ref.table != tables::checkpoint(0, 0).table)) continue;
    const uint64_t epoch =
        is_lease ? tables::parse<v1::Lease>(value).epoch() : tables::parse<v1::StoredCheckpoint>(value).epoch();
    uint64_t& highest = epochs_[ref.key.substr(0, tables::hex(0).size())];
    if (epoch < highest && epoch != 0) cluster_.complain("an old epoch wrote to " + ref.table);
    highest = std::max(highest, epoch);
  }
  return outcome;
}

Cluster::Snapshot Cluster::WatchedStore::snapshot() {
  Snapshot entries;
  for (const auto& [name, deadline] : deadlines_) {
    const Ref ref{name.first, name.second};
    if (auto value = store_.get_one(ref, cluster_.now_)) entries.emplace_back(ref, std::move(*value), deadline);
  }
  return entries;
}

void Cluster::WatchedStore::restore(const Snapshot& snapshot) {
  Transaction change;
  for (const auto& [name, deadline] : deadlines_) change.erase({name.first, name.second});
  for (const auto& [ref, value, deadline] : snapshot) {
    if (deadline > cluster_.now_) change.put(ref, value, deadline - cluster_.now_);
    deadlines_[{ref.table, ref.key}] = deadline;
  }
  store_.commit(change, cluster_.now_);
  epochs_.clear();
}

Cluster::Server::Server(Cluster& cluster, uint8_t number)
    : address{{10, 0, 0, number}, 7410, Address::Family::kIpv4}, cluster_(cluster) {}

void Cluster::Server::start(const ServerGame& game) {
  id_ = "server-" + std::to_string(++cluster_.servers_started_);
  const auto log = [this](const Incident& incident) {
    cluster_.log.push_back(fmt::format("{} ms: {}: {} {:x} {}", unix_ms(cluster_.now_) % 1'000'000, id_, incident.what,
                                       static_cast<uint64_t>(incident.zone), incident.detail));
  };
  NodeCallbacks callbacks{log};
  callbacks.log_fault = [log](const v1::FaultReport& fault) {
    log({true, "rule fault", ZoneId{fault.lease().zone()},
         fault.hook() + " " + fault.player() + ": " + fault.message()});
  };
  callbacks.log_rules = [log](LogLevel, ZoneId zone, Tick, std::string_view text) {
    log({false, "rules", zone, std::string(text)});
  };
  node = std::make_unique<Node>(Node::Setup{
      {game, {id_, {address}, address}, {cluster_.token_key_}, cluster_.cipher_, cluster_.entropy_, cluster_, *this},
      "",
      {"k"},
      callbacks,
      build});
  node->run(unix_ms(cluster_.now_) / 1000);
}

void Cluster::Server::crash() {
  break_link();
  node.reset();
  socket_.clear();
  gathered_.clear();
  request_.reset();
  answer_.reset();
  last_words_.reset();
  paused = false;
}

void Cluster::Server::die_in_hook(HookFailure::Kind kind) {
  if (last_words_) return;
  const HookCall& call = *node->host().faults().running().call();
  call.monitor->on_failure(call, {kind, "it died", "somewhere()"});
  last_words_ = node->dying_report();
}

void Cluster::Server::leave(const v1::LinkRequest& report) {
  if (!link_) link_.emplace(*cluster_.replica);
  if (!cut_from_matchmaker && !cluster_.matchmaker_is_down) (void)link_->report(report, cluster_.now_);
  crash();
}

void Cluster::Server::break_link() {
  if (link_ && !cut_from_matchmaker && !unplugged && !offline && !cluster_.matchmaker_is_down)
    link_->lost(cluster_.now_);
  link_.reset();
}

void Cluster::Server::step() {
  const Time now = cluster_.now_;
  if (!node || paused) return;
  if (node->is_finished()) return leave(node->last_report());
  std::vector<Arrival> arrived;
  std::erase_if(socket_, [&](Arrival& each) { return each.due <= now && (arrived.push_back(std::move(each)), true); });
  std::vector<Datagram> datagrams(arrived.size());
  std::ranges::transform(arrived, datagrams.begin(),
                         [](const Arrival& each) { return Datagram{each.from, each.bytes, each.due}; });
  node->host().receive(datagrams);
  node->run(unix_ms(now) / 1000);
  flush();
  if (!last_words_) step_link();
  if (last_words_) leave(*last_words_);
}

void Cluster::Server::send(const Address& to, Bytes datagram) {
  if (last_words_ || offline) return;
  if (!is_server(to)) return cluster_.carry(address, to, datagram);
  gathered_.emplace_back(to, std::vector(datagram.begin(), datagram.end()));
}

void Cluster::Server::flush() {
  for (const auto& [to, bytes] : std::exchange(gathered_, {})) {
    if (!last_words_) cluster_.carry(address, to, bytes);
  }
}

void Cluster::Server::knock() {
  for (const Address& unanswered : node->quiet_servers()) {
    const Server& other = *std::ranges::find(cluster_.servers, unanswered, &Server::address);
    if (!other.node && !other.unplugged && reaches(other)) node->note_refused(unanswered);
  }
}

// A report or its answer may be late, or lost. Either loss shows as a time-out, after which there is a new stream.
void Cluster::Server::step_link() {
  const Time now = cluster_.now_;
  const auto delay = [&] { return from_seconds(to_seconds(cluster_.control_delay) * cluster_.random.unit()); };
  const auto is_lost = [&] { return cut_from_matchmaker || offline || cluster_.random.chance(cluster_.control_loss); };
  const auto fail_after = [&](Duration wait) {
    break_link();
    answer_ = Refusal{Refusal::Code::kUnavailable};
    due_ = now + wait;
  };
  if (request_ && now >= due_) {
    const v1::LinkRequest request = *std::exchange(request_, std::nullopt);
    if (cluster_.matchmaker_is_down || is_lost()) {
      fail_after(cluster_.matchmaker_is_down ? 0s : kLinkTimeout);
      return;
    }
    if (!link_) link_.emplace(*cluster_.replica);
    answer_ = link_->report(request, now);
    due_ = now + delay();
    if (is_lost()) fail_after(kLinkTimeout);
  } else if (answer_ && now >= due_) {
    const Answer<v1::LinkResponse> answer = *std::exchange(answer_, std::nullopt);
    if (!answer && !answer.error().message.empty()) refusal = answer.error().message;
    answer ? node->obey(*answer) : node->miss_answer();
  } else if (knock(); node->wants_report()) {
    request_ = node->report();
    if (edit_report) edit_report(*request_);
    due_ = now + delay();
  }
}

Cluster::Cluster(SettingValues settings, int server_count, uint64_t seed, Duration step, const ServerGame& game)
    : random(seed),
      step_(step),
      game_(game),
      model_(make_model(std::move(settings), game)),
      entropy_(seed),
      token_key_(entropy_.draw<Key>()) {
  restart_matchmaker(true);
  for (int i = 0; i < server_count; ++i) add_server(game);
  run(Replica::kSettlingTime + 1s);
}

const Cipher& Cluster::cipher() const { return cipher_; }
Store& Cluster::store() { return *store_; }

Cluster::Server& Cluster::add_server(const ServerGame& game, const std::string& build) {
  Server& server = servers.emplace_back(*this, servers.size() + 1);
  server.build = build;
  server.start(game);
  return server;
}

void Cluster::restart_matchmaker(bool empty) {
  for (Server& server : servers) server.link_.reset();
  if (empty) store_.emplace(*this);
  replica.emplace(Replica::Setup{*store_, model_, "k", token_key_, cipher_, entropy_, holds_faulted_cells});
  matchmaker_is_down = false;
}

void Cluster::change_settings(SettingValues settings) {
  model_ = make_model(std::move(settings), game_);
  restart_matchmaker(false);
}

void Cluster::run(Duration duration) {
  for (const Time end = now_ + duration; now_ < end;) {
    now_ += step_;
    for (Server& server : servers) (running = &server)->step();
    running = nullptr;
    for (ClusterPlayer& player : players) player.step(now_);
    if (!matchmaker_is_down && now_ >= next_lease_check_) {
      reconcile_leases(*replica, now_);
      next_lease_check_ = now_ + 100ms;
    }
    check_homes();
    if (on_step) on_step();
  }
}

Duration Cluster::run_until(const std::function<bool()>& done, Duration limit) {
  Duration taken{};
  for (; taken < limit && !done(); taken += step_) run(step_);
  return taken;
}

void Cluster::carry(const Address& from, const Address& to, Bytes datagram) {
  if (!is_server(to)) {
    const auto player = std::ranges::find(players, to, &ClusterPlayer::address);
    if (player != players.end()) player->arrive(from, datagram);
    for (const auto& [address, take] : strangers) {
      if (address == to) take(from, datagram);
    }
    return;
  }
  Server& server = *std::ranges::find(servers, to, &Server::address);
  Time due = now_;
  if (is_server(from)) {
    if (!server.reaches(*std::ranges::find(servers, from, &Server::address)) || random.chance(control_loss)) return;
    if (peer_loss > 0 && random.chance(peer_loss)) return;
    due += control_delay / 4 + server.peer_delay;
    if (peer_jitter > 0s) due += from_seconds(to_seconds(peer_jitter) * random.unit());
  } else if (server.cut_from_players || server.offline) {
    return;
  }
  if (server.node && server.socket_.size() < kSocketDatagrams)
    server.socket_.push_back({from, {datagram.begin(), datagram.end()}, due});
}

void Cluster::complain(const std::string& what) {
  complaints.push_back(fmt::format("{} ms: {}", unix_ms(now_) % 1'000'000, what));
}

// A zone that is between two servers runs on neither, so the servers' directories are asked.
bool Cluster::is_superseded(const v1::Lease& lease) const {
  return std::ranges::any_of(servers, [&](const Server& server) {
    const Directory::Entry* known = server.node ? server.node->host().directory().find(ZoneId{lease.zone()}) : nullptr;
    return known != nullptr && known->epoch > lease.epoch();
  });
}

// A home is live if it holds the newest lease on its zone, and the player's client is talking to it.
void Cluster::check_homes() {
  for (const ClusterPlayer& player : players) {
    int live = 0;
    for (Server& server : servers) {
      if (!server.node) continue;
      for (const auto& [id, hosted] : server.node->host().zones()) {
        const Session* session = hosted->zone().session_of(player.id);
        live += session != nullptr && session->is_attended(now_) && !is_superseded(hosted->lease()) ? 1 : 0;
      }
    }
    if (live > 1) complain(player.name + " has two live homes");
  }
}

Cluster::Server* Cluster::owner_of(ZoneId zone) {
  Server* owner = nullptr;
  uint64_t newest = 0;
  for (Server& server : servers) {
    const HostedZone* hosted = server.node ? server.node->host().find(zone) : nullptr;
    if (hosted == nullptr || hosted->lease().epoch() < newest) continue;
    newest = hosted->lease().epoch();
    owner = &server;
  }
  return owner;
}

HostedZone* Cluster::hosted(ZoneId zone) {
  const Server* owner = owner_of(zone);
  return owner != nullptr ? owner->node->host().find(zone) : nullptr;
}

Cluster::Server* Cluster::standby_of(ZoneId zone) {
  const std::string id = hosted(zone) != nullptr ? hosted(zone)->lease().standby().server() : "?";
  const auto found = std::ranges::find(servers, id, &Server::id);
  return found != servers.end() ? &*found : nullptr;
}

std::vector<HostedZone*> Cluster::homes_of(const ClusterPlayer& player) {
  std::vector<HostedZone*> homes;
  for (const Server& server : servers) {
    if (!server.node) continue;
    for (const auto& [id, hosted] : server.node->host().zones()) {
      if (hosted->zone().session_of(player.id) != nullptr) homes.push_back(hosted.get());
    }
  }
  return homes;
}

arena::Player Cluster::state_of(const ClusterPlayer& player) {
  const HostedZone& home = *homes_of(player).at(0);
  return home.simulation().entities()[home.zone().session_of(player.id)->player].entity.state.as<arena::Player>();
}

bool Cluster::logged(std::string_view text) const {
  return std::ranges::any_of(log, [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

ZoneId Cluster::start_match() {
  Transaction grant;
  const std::shared_ptr<const FleetView> view = replica->refresh(now_);
  const v1::Lease lease =
      new_match_lease(grant, "duel", *model_, 2, *ServerChooser(*view).for_new_zone("", 2), entropy_, now_);
  store_->commit(grant, now_);
  replica->refresh(now_);
  return ZoneId{lease.zone()};
}

std::string Cluster::token_for(const std::string& name, ZoneId zone) {
  const std::shared_ptr<const FleetView> view = replica->view();
  const FleetView::Zone* leased = view->zone(static_cast<uint64_t>(zone));
  return leased == nullptr ? "" : admit(*replica, *view, leased->lease, name, 1, now_).connect_token;
}

ClusterPlayer& Cluster::connect(const std::string& name, const std::string& token, std::string_view link_text,
                                const GameDefinition& game) {
  return players.emplace_back(*this, name, game, token, link_text, random.next());
}

ClusterPlayer& Cluster::add(std::optional<Vec3> position, std::string_view link_text, std::optional<ZoneId> zone) {
  const std::string name = "player-" + std::to_string(players.size());
  const uint32_t cell = position ? model_->config().world.cell_at(*position) : 0;
  ClusterPlayer& player = connect(name, token_for(name, zone.value_or(world_zone(0, cell))), link_text);
  run_until([&] { return player.client.status() != Client::Status::kConnecting; });
  if (position) in_zone_of(player, [&](ZoneAccess& access) { access.teleport(player.client.entity(), *position); });
  run(position ? 1s : 0s);
  player.start_measuring();
  return player;
}

void Cluster::in_zone_of(const ClusterPlayer& player, const std::function<void(ZoneAccess&)>& action) {
  bool done = false;
  script().on_tick = [&](ZoneAccess& zone) {
    if (zone.owns(player.client.entity()) && !std::exchange(done, true)) action(zone);
  };
  run_until([&] { return done; });
  script().on_tick = nullptr;
}

}  // namespace reckon::testing
