#pragma once

#include <set>

#include "fleet/borders/border_sender.h"
#include "fleet/borders/ownership.h"

namespace reckon {

/// After a crash two zones may have one player. So a zone tells all the others of its instance about each player that
/// it has reason to doubt, and Ownership settles it.
class PlayerClaims {
 public:
  PlayerClaims(Zone& zone, const BorderSender& sender, Ownership& ownership)
      : zone_(zone), sender_(sender), ownership_(ownership) {}

  /// The zone has been started again. It claims everyone, and waits this long at most for the answers.
  void claim_all(Time now, Duration wait);
  [[nodiscard]] bool awaits_answers(Time now) const { return !unanswered_.empty() && now < waits_until_; }

  /// After a tick.
  void send_claims(Time now);
  void take_claims(uint32_t cell, const v1::Claims& claims, Time now);

 private:
  void add_claim(const Session& session, v1::Claims& claims, Time now) const;
  void send_to_all(const v1::Claims& claims) const;

  Zone& zone_;
  const BorderSender& sender_;
  Ownership& ownership_;
  std::set<uint32_t> unanswered_;
  Time waits_until_;
  Time next_round_;
};

}  // namespace reckon
