#include "fleet/borders/claims.h"

namespace reckon {
namespace {

constexpr Duration kWaitForAnswers = 200ms;
constexpr Duration kClaimInterval = 500ms;
/// As long as a client looks for its player.
constexpr Duration kForwardFor = 30s;

}  // namespace

void Rivals::add_claim(const Session& session, v1::Claims& claims, Time now) const {
  v1::Claim& claim = *claims.add_claims();
  claim.set_player(static_cast<uint64_t>(session.admission.player));
  claim.set_attended(session.is_attended(now));
  claim.set_generation(session.admission.generation);
  claim.set_term(zone_.term_of(zone_.simulation().entities()[session.player]));
}

void Rivals::send_to_all(const v1::Claims& claims) const {
  for (uint32_t cell = 0; cell < zone_.model().config().world.cell_count(); ++cell) {
    if (cell == cell_of(zone_.id())) continue;
    v1::PeerMessage message;
    *message.mutable_claims() = claims;
    mail_.send(cell, {}, std::move(message));
  }
}

void Rivals::wake(Time now) {
  wakes_at_ = now + kWaitForAnswers;
  for (uint32_t cell = 0; cell < zone_.model().config().world.cell_count(); ++cell) {
    if (cell != cell_of(zone_.id())) unanswered_.insert(cell);
  }
  v1::Claims claims;
  claims.set_restored(true);
  for (const auto& session : zone_.sessions()) add_claim(*session, claims, now);
  send_to_all(claims);
}

void Rivals::send_claims(Time now) {
  v1::Claims claims;
  for (const PlayerId player : std::exchange(in_doubt_, {})) {
    if (const Session* session = zone_.session_of(player)) add_claim(*session, claims, now);
  }
  if (now >= next_round_) {
    next_round_ = now + kClaimInterval;
    // A silent client may have been taken up elsewhere.
    for (const auto& session : zone_.sessions()) {
      if (session->has_player() && !session->is_attended(now)) add_claim(*session, claims, now);
    }
    const int64_t too_old = zone_.simulation().tick().count - zone_.model().rate().ticks(kForwardFor);
    std::erase_if(forwardings_, [&](const auto& entry) { return entry.second.tick() < too_old; });
  }
  if (!claims.claims().empty()) send_to_all(claims);
}

void Rivals::take_claims(uint32_t cell, const v1::Claims& claims, Time now) {
  v1::PeerMessage message;
  v1::Claims& answer = *message.mutable_claims();
  answer.set_is_answer(true);
  for (const v1::Claim& claim : claims.claims()) {
    Session* session = zone_.session_of(PlayerId{claim.player()});
    // Its client may come looking here.
    if (session == nullptr) note_departure(PlayerId{claim.player()}, cell);
    if (session != nullptr && !contest(*session, {cell, claim.generation(), claim.term(), claim.attended()}, now))
      add_claim(*session, answer, now);
  }
  if (claims.is_answer()) {
    unanswered_.erase(cell);
  } else if (claims.restored() || !answer.claims().empty()) {
    mail_.send(cell, {}, std::move(message));
  }
}

bool Rivals::contest(Session& session, const Rival& rival, Time now) {
  const auto [cell, generation, term, attended] = rival;
  const EntityRecord& record = zone_.simulation().entities()[session.player];
  const PlayerId player = session.admission.player;
  if (generation < session.admission.generation) return false;
  if (generation > session.admission.generation) {
    zone_.dismiss(session, Departure::kReplaced, kReplacedReason, now);
    note_departure(player, cell);
    return true;
  }
  uint64_t& own_term = zone_.papers(record).term;
  if (std::pair(term, cell) < std::pair(own_term, cell_of(zone_.id()))) return false;
  if (session.is_attended(now) && !attended) {
    own_term = term + 1;
    // The rival may have been reached by the client since it spoke.
    in_doubt_.push_back(player);
    return false;
  }
  zone_.give_up(record, false);
  note_departure(player, cell);
  return true;
}

void Rivals::note_arrival(const Session& session, bool in_doubt) {
  forwardings_.erase(session.admission.player);
  if (in_doubt && zone_.model().config().world.cell_count() > 1) in_doubt_.push_back(session.admission.player);
}

void Rivals::note_departure(PlayerId player, uint32_t cell) {
  v1::Forwarding& forwarding = forwardings_[player];
  forwarding.set_player(static_cast<uint64_t>(player));
  forwarding.set_cell(cell);
  forwarding.set_tick(zone_.simulation().tick().count);
}

std::optional<uint32_t> Rivals::forwarding(PlayerId player) const {
  const auto found = forwardings_.find(player);
  return found == forwardings_.end() ? std::nullopt : std::optional(found->second.cell());
}

void Rivals::save(v1::Checkpoint& saved) const {
  for (const auto& [player, forwarding] : forwardings_) *saved.add_forwardings() = forwarding;
}

void Rivals::restore(const v1::Checkpoint& saved) {
  for (const v1::Forwarding& forwarding : saved.forwardings()) {
    if (forwarding.cell() < zone_.model().config().world.cell_count())
      forwardings_[PlayerId{forwarding.player()}] = forwarding;
  }
}

}  // namespace reckon
