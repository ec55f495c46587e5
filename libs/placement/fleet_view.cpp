#include "placement/fleet_view.h"

namespace reckon {

FleetView FleetView::read(Store& store, Time now) {
  FleetView view;
  // Leases first: a server that registers in between then cannot look dead.
  for (auto& [place, stored] : store.list(tables::kLeases, now)) {
    view.zones.push_back({tables::parse<v1::Lease>(stored), std::move(stored)});
  }
  for (const auto& [id, stored] : store.list(tables::kServers, now)) {
    view.servers[id] = tables::parse<v1::ServerRecord>(stored);
  }
  std::ranges::sort(view.zones, {},
                    [](const Zone& zone) { return std::pair(zone.lease.instance(), zone.lease.cell()); });

  std::vector<std::string> seat_tables(view.zones.size());
  std::ranges::transform(view.zones, seat_tables.begin(), [](const Zone& z) { return tables::seats(z.lease.zone()); });
  const std::vector<size_t> seats = store.count(seat_tables, now);
  for (size_t i = 0; i < seats.size(); ++i) view.zones[i].seats = seats[i];
  return view;
}

const FleetView::Zone* FleetView::zone(uint64_t id) const {
  const auto found = std::ranges::find(zones, id, [](const Zone& each) { return each.lease.zone(); });
  return found == zones.end() ? nullptr : &*found;
}

const v1::ServerRecord* FleetView::server_of(const Zone& zone) const {
  const auto found = servers.find(zone.lease.server());
  return found == servers.end() ? nullptr : &found->second;
}

v1::UdpAddress to_message(const Address& address) {
  v1::UdpAddress message;
  message.set_host(address.host.data(), address.family == Address::Family::kIpv4 ? 4 : 16);
  message.set_port(address.port);
  return message;
}

std::optional<Address> from_message(const v1::UdpAddress& message) {
  const size_t size = message.host().size();
  if ((size != 4 && size != 16) || message.port() == 0 || message.port() > UINT16_MAX) return std::nullopt;
  Address address{.port = static_cast<uint16_t>(message.port()),
                  .family = size == 4 ? Address::Family::kIpv4 : Address::Family::kIpv6};
  std::ranges::copy(message.host(), address.host.begin());
  return address;
}

}  // namespace reckon
