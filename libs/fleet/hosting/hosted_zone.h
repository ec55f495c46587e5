#pragma once

#include "fleet/borders/handoffs.h"

namespace reckon {

/// A zone's stay on one server under one lease: the zone, its mail, and its dealings with the others of its instance.
class HostedZone {
 public:
  /// What is dated further in the future is from a server whose clock is wrong.
  static constexpr Duration kMaxClockLead = 1s;

  /// The zone's setup must go with the lease.
  HostedZone(v1::Lease lease, const Zone::Setup& setup, std::unique_ptr<RecordingSink> recording, Premises& premises,
             Time now);

  /// Starts it. A zone that came live finds its clients; any other first compares with the rest of its instance.
  void move_in(bool live, Time now);
  /// Lets go of its connections without a word, and returns the mail that it has not read.
  std::deque<v1::PeerMessage> move_out(Time now);

  void deliver(v1::PeerMessage&& message);
  /// Before each tick, and while it is waking.
  void read_mail(Time now);
  void after_tick(Time now);
  void edit_mirror(uint32_t home_cell, const v1::Edit& edit);

  void save(Simulation::Depth depth, v1::Checkpoint& saved) const;
  void on_checkpointed(Tick tick) { handoffs_.on_checkpointed(tick); }

  /// It runs no ticks and takes no payloads: it is being handed to another server, or has only just started.
  [[nodiscard]] bool is_paused(Time now) const { return stopped || rivals_.is_waking(now); }
  /// Whether a player that joined then, and is not here, may have been lost with the end of this zone's checkpoint, or
  /// with that of any zone of the instance.
  [[nodiscard]] bool may_have_lost(uint64_t generation, Time now) const;
  [[nodiscard]] bool instance_may_have_lost(uint64_t generation, Time now) const;
  /// Set once a match is over.
  [[nodiscard]] const std::optional<v1::MatchResult>& result() const { return result_; }

  [[nodiscard]] const v1::Lease& lease() const { return lease_; }
  [[nodiscard]] const Simulation& simulation() const { return zone_.simulation(); }
  Zone& zone() { return zone_; }
  [[nodiscard]] const Zone& zone() const { return zone_; }
  Rivals& rivals() { return rivals_; }

  /// The server that its clients are to connect to ahead of a move, or empty.
  std::string heading_to;
  bool stopped = false;
  /// The ticks that it is behind by are then no overrun.
  bool was_paused = false;
  /// The store's slot for its next checkpoint.
  uint32_t next_slot = 0;

 private:
  void read(v1::PeerMessage& message, Time now);
  void take_edit(const v1::Edit& edit);
  void escort_clients(Time now);
  void end_match_if_over(Time now);

  v1::Lease lease_;
  Premises& premises_;
  Zone zone_;
  Mail mail_;
  Mirrors mirrors_;
  Rivals rivals_;
  Handoffs handoffs_;
  std::deque<v1::PeerMessage> inbox_;
  /// While mail is being read: that of ticks yet to run.
  std::vector<v1::PeerMessage> held_;
  uint64_t opened_unix_ms_ = 0;
  uint64_t other_opened_unix_ms_ = 0;
  Time next_escort_;
  /// What the clients were last supplied for.
  std::pair<ServerKey, std::string> escorted_for_;
  Time next_full_escort_;
  std::vector<const ServerInfo*> wanted_;
  Time last_occupied_;
  std::optional<v1::MatchResult> result_;
};

}  // namespace reckon
