#include "fleet/peers/directory.h"

namespace reckon {
namespace {

constexpr Duration kDirectoryMemory = 30s;
constexpr Duration kLookupLifetime = 2s;
constexpr size_t kMaxLookups = 4096;

}  // namespace

bool Directory::learn(ZoneId zone, const Entry& entry) {
  Entry& known = zones_[zone];
  if (entry.epoch < known.epoch ||
      (entry.epoch == known.epoch && !known.server.empty() && entry.server != known.server))
    return false;
  known = entry;
  return true;
}

void Directory::learn(const v1::LinkResponse& answer, Time now) {
  for (const v1::Lease& lease : answer.directory()) learn(lease, now);
  for (const v1::ServerStatus& server : answer.servers()) {
    std::vector<Address> addresses = addresses_of(server);
    if (addresses.empty() || addresses.size() > kMaxTokenAddresses) continue;
    const Address peer_address = from_message(server.peer_address()).value_or(addresses.front());
    servers_[server.id()] = {{server.id(), std::move(addresses), peer_address, server.ws_url()}, now};
  }
  standby_ = answer.standby();
  resets_.clear();
  for (const v1::ZoneReset& reset : answer.resets()) resets_[ZoneId{reset.zone()}] = reset.unix_ms();
  const auto is_old = [&](const auto& entry) { return now - entry.second.confirmed > kDirectoryMemory; };
  world_cells_ = answer.world_cells();
  std::erase_if(zones_, [&](const auto& zone) {
    const bool is_off_the_grid = !is_match(zone.first) && world_cells_ > 0 && cell_of(zone.first) >= world_cells_;
    return is_old(zone) || (is_off_the_grid && zone.second.confirmed < now);
  });
  std::erase_if(servers_, is_old);
}

void Directory::look_up(ZoneId zone, Time now) {
  if (lookups_.size() < kMaxLookups && lookups_.insert_or_assign(zone, now).second) has_new_lookups_ = true;
}

void Directory::write_lookups(v1::LinkRequest& report, Time now) {
  std::erase_if(lookups_, [&](const auto& lookup) { return now - lookup.second > kLookupLifetime; });
  for (const auto& [zone, asked] : lookups_) report.add_lookups(static_cast<uint64_t>(zone));
  has_new_lookups_ = false;
}

const Directory::Entry* Directory::find(ZoneId zone) const {
  const auto found = zones_.find(zone);
  return found == zones_.end() ? nullptr : &found->second;
}

const ServerInfo* Directory::server(const std::string& id) const {
  if (id == self_.id) return &self_;
  const auto found = servers_.find(id);
  return found == servers_.end() ? nullptr : &found->second.info;
}

const ServerInfo* Directory::server_of(ZoneId zone) const {
  const Entry* entry = find(zone);
  return entry == nullptr ? nullptr : server(entry->server);
}

}  // namespace reckon
