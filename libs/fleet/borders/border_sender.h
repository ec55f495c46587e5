#pragma once

#include "fleet/hosting/host_services.h"
#include "fleet/peers/directory.h"
#include "fleet/standby/journal.h"
#include "reckon/v1/peer.pb.h"

namespace reckon {

/// One zone's way of writing to the others of its instance.
class BorderSender {
 public:
  BorderSender(const HostServices& host, const v1::Lease& lease, Journal& journal, uint64_t layout)
      : host_(host), lease_(lease), journal_(journal), layout_(layout) {}

  /// It is read once that zone has run `tick`.
  void send(uint32_t cell, Tick tick, v1::PeerMessage&& message) const {
    message.set_to_zone(static_cast<uint64_t>(zone_of(cell)));
    message.set_from_zone(lease_.zone());
    message.set_from_epoch(lease_.epoch());
    message.set_from_continues(lease_.continues());
    message.set_from_server(lease_.server());
    message.set_tick(tick.count);
    message.set_layout(layout_);
    const bool is_irreversible = message.has_parcel() || message.has_late_parcel() || message.has_edit() ||
                                 message.has_repeated_edit() || message.has_read_through();
    if (message.has_delivery() || message.has_delivered() || message.has_departed_posts())
      return journal_.send_when_saved(std::move(message));
    is_irreversible ? journal_.send_when_safe(std::move(message)) : host_.route(std::move(message));
  }

  [[nodiscard]] ZoneId zone_of(uint32_t cell) const { return sibling(ZoneId{lease_.zone()}, cell); }
  /// Null if it is not known.
  [[nodiscard]] const ServerInfo* server_of(uint32_t cell) const { return host_.directory.server_of(zone_of(cell)); }
  /// Of that cell's lease, or zero.
  [[nodiscard]] uint64_t epoch_of(uint32_t cell) const {
    const Directory::Entry* home = host_.directory.find(zone_of(cell));
    return home != nullptr ? home->epoch : 0;
  }
  [[nodiscard]] bool is_here(const ServerInfo* server) const { return server == &host_.directory.self(); }
  /// That cell is on a server of release 1.0.0, which keeps no mail and knows no posts.
  [[nodiscard]] bool is_of_first_release(uint32_t cell) const {
    const ServerInfo* server = server_of(cell);
    return server != nullptr && !server->keeps_journals && !is_here(server);
  }
  [[nodiscard]] const Journal& journal() const { return journal_; }
  [[nodiscard]] uint64_t layout() const { return layout_; }
  [[nodiscard]] const HostServices& host() const { return host_; }

 private:
  const HostServices& host_;
  const v1::Lease& lease_;
  Journal& journal_;
  uint64_t layout_;
};

}  // namespace reckon
