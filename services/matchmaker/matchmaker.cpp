#include "matchmaker/matchmaker.h"

#include "common/failure.h"
#include "common/log.h"
#include "common/net_address.h"
#include "common/system.h"
#include "matchmaker/redis_store.h"
#include "matchmaker/web.h"
#include "placement/leasing.h"
#include "placement/memory_store.h"
#include "transport/sodium_cipher.h"

namespace reckon {
namespace {

constexpr Duration kTendInterval = 100ms;
constexpr int kWebThreads = 16;

std::unique_ptr<Store> open_store(const std::string& location) {
  if (location == "memory") return std::make_unique<MemoryStore>();
  return std::make_unique<RedisStore>(value_or_throw(RedisLocation::parse(location), "--store"));
}

bool only_on_loopback(const Matchmaker::Options& options) {
  return is_loopback(options.grpc) && is_loopback(options.metrics) && (!options.web || is_loopback(*options.web));
}

}  // namespace

Matchmaker::Matchmaker(const Options& options)
    : store_(open_store(options.store)),
      replica_({*store_, options.model, options.keys.first(KeyUse::kToken).id,
                options.keys.first(KeyUse::kToken).secret, sodium_cipher(), system_entropy()}),
      api_(replica_, options.keys.for_role("matchmaker"), options.allow_anonymous || only_on_loopback(options)),
      grpc_(options.grpc, api_),
      metrics_(serve_metrics(options.metrics, {.collect = [this](Scrape& scrape) { collect(scrape); },
                                               .healthy = [] { return true; },
                                               .ready = [this] { return store_is_up_ && !stopping_; }})) {
  if (options.web) web_.emplace(*options.web, kWebThreads, web_routes(api_));
  log::info("matchmaker started", {{"grpc", to_string(grpc_address())},
                                   {"metrics", to_string(metrics_address())},
                                   {"web", web_ ? to_string(web_->address()) : "off"}});
  tender_ = std::thread([this] {
    do {
      tend();
    } while (!sleep_unless(stopping_, kTendInterval));
  });
}

Matchmaker::~Matchmaker() {
  stopping_ = true;
  tender_.join();
}

void Matchmaker::tend() {
  try {
    tend_leases(replica_, wall_time());
    totals_.with([&](FleetTotals& totals) { totals.update(*replica_.view(), wall_time()); });
    if (!store_is_up_.exchange(true)) log::info("the store is back");
  } catch (const StoreUnavailable& error) {
    if (store_is_up_.exchange(false)) log::error("the store is down", {{"cause", error.what()}});
  }
}

void Matchmaker::collect(Scrape& scrape) const {
  const FleetTotals fleet = totals();
  scrape.gauge("reckon_fleet_players", "Players on all zone servers.", fleet.players);
  scrape.gauge("reckon_fleet_servers", "Zone servers that have reported lately.", fleet.servers);
  scrape.histogram("reckon_fleet_send_interval_seconds", "Time between two packets of one client, on all zone servers.",
                   fleet.send_interval);
  scrape.histogram("reckon_fleet_rtt_seconds", "Round-trip time, as the zone servers measure it.", fleet.rtt);
  api_.collect(scrape);
}

}  // namespace reckon
