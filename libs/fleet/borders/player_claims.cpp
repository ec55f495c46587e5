#include "fleet/borders/player_claims.h"

#include "authority/zone.h"

namespace reckon {
namespace {

constexpr Duration kClaimInterval = 500ms;

}  // namespace

void PlayerClaims::add_claim(const Session& session, v1::Claims& claims, Time now) const {
  v1::Claim& claim = *claims.add_claims();
  claim.set_player(static_cast<uint64_t>(session.admission.player));
  claim.set_attended(session.is_attended(now));
  claim.set_generation(session.admission.generation);
  claim.set_term(zone_.term_of(zone_.simulation().entities()[session.player]));
}

void PlayerClaims::send_to_all(const v1::Claims& claims) const {
  for (uint32_t cell = 0; cell < zone_.model().config().world.cell_count(); ++cell) {
    if (cell == cell_of(zone_.id())) continue;
    v1::PeerMessage message;
    *message.mutable_claims() = claims;
    sender_.send(cell, {}, std::move(message));
  }
}

void PlayerClaims::claim_all(Time now, Duration wait) {
  waits_until_ = now + wait;
  for (uint32_t cell = 0; cell < zone_.model().config().world.cell_count(); ++cell) {
    if (cell != cell_of(zone_.id())) unanswered_.insert(cell);
  }
  v1::Claims claims;
  claims.set_restored(true);
  for (const auto& session : zone_.sessions()) add_claim(*session, claims, now);
  send_to_all(claims);
}

void PlayerClaims::send_claims(Time now) {
  v1::Claims claims;
  for (const PlayerId player : ownership_.take_in_doubt()) {
    if (const Session* session = zone_.session_of(player)) add_claim(*session, claims, now);
  }
  if (now >= next_round_) {
    next_round_ = now + kClaimInterval;
    // A silent client may have been taken up elsewhere.
    for (const auto& session : zone_.sessions()) {
      if (session->has_player() && !session->is_attended(now)) add_claim(*session, claims, now);
    }
    ownership_.forget_old_forwardings();
  }
  if (!claims.claims().empty()) send_to_all(claims);
}

void PlayerClaims::take_claims(uint32_t cell, const v1::Claims& claims, Time now) {
  v1::PeerMessage message;
  v1::Claims& answer = *message.mutable_claims();
  answer.set_is_answer(true);
  for (const v1::Claim& claim : claims.claims()) {
    Session* session = zone_.session_of(PlayerId{claim.player()});
    // Its client may come looking here.
    if (session == nullptr) ownership_.note_departure(PlayerId{claim.player()}, cell);
    if (session != nullptr &&
        !ownership_.contest(*session, {cell, claim.generation(), claim.term(), claim.attended()}, now))
      add_claim(*session, answer, now);
  }
  if (claims.is_answer()) {
    unanswered_.erase(cell);
  } else if (claims.restored() || !answer.claims().empty()) {
    sender_.send(cell, {}, std::move(message));
  }
}

}  // namespace reckon
