#include "zone/zone_server.h"

#include "common/failure.h"
#include "common/log.h"
#include "common/system.h"
#include "placement/fleet_totals.h"
#include "transport/sodium_cipher.h"

namespace reckon {
namespace {

constexpr int kSocketBufferBytes = 4 << 20;
constexpr Duration kShortNap = 1ms;
constexpr Duration kLongNap = 12ms;
constexpr Duration kPublishInterval = 100ms;
constexpr Duration kStuckAfter = 5s;
/// However much junk arrives, the tick gets its turn after this many batches.
constexpr int kMaxBatchesPerWake = 64;

std::vector<Address> choose_public_addresses(const ZoneServer::Options& options, const Address& bound) {
  std::vector<Address> addresses = options.advertised.empty() ? std::vector{bound} : options.advertised;
  if (addresses.size() > kMaxTokenAddresses) throw UsageError("--advertise: a token holds at most 32 addresses");
  for (Address& address : addresses) {
    if (is_wildcard(address)) {
      throw UsageError("players cannot connect to " + to_string(address) + ": give their address with --advertise");
    }
    if (address.port == 0) address.port = bound.port;
  }
  return addresses;
}

Listener::Config listener_config(const KeyRing& keys, const std::vector<Address>& addresses) {
  Listener::Config config{.public_addresses = addresses};
  for (const NamedKey& key : keys.all(KeyUse::kToken)) config.token_keys.push_back(key.secret);
  return config;
}

}  // namespace

// Waking for each datagram would cost more than the datagram does. While they keep coming, the loop lets them gather
// instead, for as long as the socket's buffer can safely hold them.
ZoneServer::ZoneServer(const ServerGame& game, const Options& options)
    : game_(game),
      id_(random_hex(12)),
      keys_(options.keys.for_role("zone")),
      socket_(options.udp),
      nap_(socket_.grow_buffers(kSocketBufferBytes) < kSocketBufferBytes ? kShortNap : kLongNap),
      public_addresses_(choose_public_addresses(options, socket_.local_address())),
      sender_(socket_),
      host_(game, listener_config(keys_, public_addresses_), sodium_cipher(), system_entropy(), system_clock(),
            sender_),
      loop_(socket_.descriptor(), [this] { on_wake(); }) {
  if (!options.record_folder.empty()) recordings_.emplace(options.record_folder);
  host_.run(wall_time().time_since_epoch() / 1s);
  metrics_ = serve_metrics(
      options.metrics,
      {.collect = [this](Scrape& scrape) { collect(scrape, figures(), linked_up_ && link_->linked()); },
       .healthy = [this] { return !linked_up_ || system_clock().now() - figures().published < kStuckAfter; },
       .ready = [this] { return linked_up_ && link_->accepted() && !stopping_; }});
  log::info("zone server started", {{"server", id_},
                                    {"udp", to_string(socket_.local_address())},
                                    {"advertised", to_string(public_addresses_.front())},
                                    {"metrics", to_string(metrics_->address())}});
  if (nap_ < kLongNap) log::warning("the UDP buffer is small: raise net.core.rmem_max and wmem_max to 4194304");
  MatchmakerClient::Target matchmaker = options.matchmaker;
  matchmaker.key = keys_.first(KeyUse::kFleet);
  matchmaker.subject = id_;
  link_.emplace(matchmaker, report(), [this] { loop_.wake(); });
  publish(system_clock().now());
  linked_up_ = true;
  loop_.wake();
  thread_ = std::thread([this] { loop_.run(); });
}

ZoneServer::~ZoneServer() {
  // First, so that no more players are sent here.
  link_->stop();
  stopping_ = true;
  loop_.wake();
  thread_.join();
  for (const auto& [id, lease] : leases_) host_.close_zone(id, "The server is shutting down.");
  sender_.flush();
}

void ZoneServer::on_wake() {
  if (stopping_) {
    loop_.stop();
    return;
  }
  const size_t received = receive();
  if (const std::optional<v1::LinkResponse> orders = link_->take_answer()) obey(*orders);
  if (system_clock().now() >= host_.next_run()) host_.run(wall_time().time_since_epoch() / 1s);
  sender_.flush();

  const Time now = system_clock().now();
  if (now >= next_publish_) publish(now);
  const bool naps = received > 0 && received < kMaxBatchesPerWake * DatagramBatch::kSize / 4;
  loop_.wake_on_datagram(!naps);
  loop_.wake_at(naps ? std::min(host_.next_run(), now + nap_) : host_.next_run());
}

size_t ZoneServer::receive() {
  const Time start = system_clock().now();
  size_t total = 0;
  for (int batch = 0; batch < kMaxBatchesPerWake; ++batch) {
    const std::span<const Datagram> datagrams = receiver_.receive(socket_);
    host_.receive(datagrams);
    total += datagrams.size();
    if (datagrams.size() < DatagramBatch::kSize) break;
  }
  host_.add_receive_time(system_clock().now() - start);
  return total;
}

void ZoneServer::obey(const v1::LinkResponse& orders) {
  for (const uint64_t zone : orders.close()) {
    if (leases_.erase(ZoneId{zone}) == 0) continue;
    host_.close_zone(ZoneId{zone}, "The zone has closed.");
    log::info("zone closed", {{"zone", tables::hex(zone)}});
  }
  if (!orders.open().empty()) open_zones(orders);
  next_publish_ = {};
}

void ZoneServer::open_zones(const v1::LinkResponse& orders) {
  const std::string& description = orders.open(0).description();
  const auto settings = Model::settings_of({reinterpret_cast<const uint8_t*>(description.data()), description.size()});
  const auto model = settings ? Model::create(game_.definition, *settings, Model::Unknown::kSkip) : settings.error();
  if (!model) {
    if (std::exchange(unusable_description_, description) != description) {
      log::error("cannot run a zone with the matchmaker's settings", {{"cause", model.error().message}});
    }
    return;
  }
  for (const v1::Grant& grant : orders.open()) {
    const v1::Lease& lease = grant.lease();
    const ZoneId id{lease.zone()};
    if (lease.cell() >= (*model)->config().world.cell_count() || !leases_.emplace(id, lease).second) continue;
    host_.open_zone(id, *model, lease.cell(), recordings_ ? recordings_->open(id) : nullptr);
    log::info("zone opened", {{"zone", tables::hex(id)}, {"instance", lease.instance()}, {"cell", lease.cell()}});
  }
}

void ZoneServer::publish(Time now) {
  next_publish_ = now + kPublishInterval;
  link_->set_report(report());
  Zone::Census census;
  size_t entities = 0;
  for (const auto& [id, zone] : host_.zones()) {
    census += zone->census();
    entities += zone->simulation().entities().count();
  }
  figures_.with([&](ZoneServerFigures& figures) {
    figures = {host_.stats(),    census,          leases_.size(),     entities,
               host_.overload(), socket_.drops(), sender_.failures(), now};
  });
}

v1::LinkRequest ZoneServer::report() const {
  v1::LinkRequest report;
  report.set_game(std::string(game_.definition.name));
  report.set_game_version(game_.definition.version);
  for (const NamedKey& key : keys_.all(KeyUse::kToken)) report.add_token_key_ids(key.id);
  v1::ServerStatus& status = *report.mutable_server();
  status.set_id(id_);
  for (const Address& address : public_addresses_) *status.add_addresses() = to_message(address);
  status.set_busy(host_.overload().busy());
  status.set_refusing(host_.overload().level() == Overload::Level::kRefusing);
  *status.mutable_send_interval() = to_message(host_.stats().send_interval);
  *status.mutable_rtt() = to_message(host_.stats().rtt);
  for (const auto& [id, zone] : host_.zones()) {
    v1::ZoneStatus& reported = *report.add_zones();
    *reported.mutable_lease() = leases_.at(id);
    for (const PlayerId player : zone->players()) reported.add_players(static_cast<uint64_t>(player));
    status.set_players(status.players() + reported.players_size());
  }
  return report;
}

}  // namespace reckon
