#pragma once

#include <set>

#include "fleet/borders/border_sender.h"

namespace reckon {

/// Sees that each player ends in exactly one zone of a instance. After a crash two may have it, so a zone claims each
/// player that it has reason to doubt before all the others. The later session wins, then the zone that the client is
/// talking to, then the higher term.
class Rivals {
 public:
  struct Rival {
    uint32_t cell = 0;
    uint64_t generation = 0;
    uint64_t term = 0;
    bool attended = false;
  };

  Rivals(Zone& zone, const Mail& mail) : zone_(zone), mail_(mail) {}

  /// The zone has started from a checkpoint, or from nothing. It claims everyone, and waits a moment for the answers.
  void wake(Time now);
  [[nodiscard]] bool is_waking(Time now) const { return !unanswered_.empty() && now < wakes_at_; }

  /// After a tick.
  void send_claims(Time now);
  void take_claims(uint32_t cell, const v1::Claims& claims, Time now);
  /// Gives the player up to the rival if its claim is the better, and says whether it did.
  bool contest(Session& session, const Rival& rival, Time now);

  void note_arrival(const Session& session, bool in_doubt);
  void note_departure(PlayerId player, uint32_t cell);
  /// Where a player that was here lately went.
  [[nodiscard]] std::optional<uint32_t> forwarding(PlayerId player) const;

  void save(v1::Checkpoint& saved) const;
  void restore(const v1::Checkpoint& saved);

 private:
  void add_claim(const Session& session, v1::Claims& claims, Time now) const;
  void send_to_all(const v1::Claims& claims) const;

  Zone& zone_;
  const Mail& mail_;
  std::set<uint32_t> unanswered_;
  Time wakes_at_;
  Time next_round_;
  std::vector<PlayerId> in_doubt_;
  std::map<PlayerId, v1::Forwarding> forwardings_;
};

}  // namespace reckon
