#pragma once

#include "fleet/admission/resume_tokens.h"
#include "fleet/peers/peers.h"

namespace reckon {

/// What all the zones of one server share.
class Premises {
 public:
  virtual ~Premises() = default;

  virtual Directory& directory() = 0;
  virtual Peers& peers() = 0;
  virtual ResumeTokens& passes() = 0;
  virtual ZoneStats& stats() = 0;
  /// Sends it to its zone, here or on another server. It is dropped if nobody knows where that is.
  virtual void route(v1::PeerMessage&& message) = 0;
  /// The connection that this session's client has made to this server, if any.
  [[nodiscard]] virtual std::optional<ConnectionId> connection_of(const Admission& admission) const = 0;
};

/// One zone's way of writing to the others of its instance.
class Mail {
 public:
  Mail(Premises& premises, const v1::Lease& lease, uint64_t layout)
      : premises_(premises), lease_(lease), layout_(layout) {}

  /// It is read once that zone has run `tick`.
  void send(uint32_t cell, Tick tick, v1::PeerMessage&& message) const {
    message.set_to_zone(static_cast<uint64_t>(zone_of(cell)));
    message.set_from_zone(lease_.zone());
    message.set_from_epoch(lease_.epoch());
    message.set_from_continues(lease_.continues());
    message.set_from_server(lease_.server());
    message.set_tick(tick.count);
    message.set_layout(layout_);
    premises_.route(std::move(message));
  }

  [[nodiscard]] ZoneId zone_of(uint32_t cell) const { return sibling(ZoneId{lease_.zone()}, cell); }
  /// Null if it is not known.
  [[nodiscard]] const ServerInfo* server_of(uint32_t cell) const {
    return premises_.directory().server_of(zone_of(cell));
  }
  [[nodiscard]] bool is_here(const ServerInfo* server) const { return server == &premises_.directory().self(); }
  [[nodiscard]] uint64_t layout() const { return layout_; }
  [[nodiscard]] Premises& premises() const { return premises_; }

 private:
  Premises& premises_;
  const v1::Lease& lease_;
  uint64_t layout_;
};

}  // namespace reckon
