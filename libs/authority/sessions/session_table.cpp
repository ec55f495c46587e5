#include "authority/sessions/session_table.h"

namespace reckon {

Session& SessionTable::add(Admission admission, EntityIndex entity, const Config& config, Time now) {
  Session& session = *sessions_.emplace_back(std::make_unique<Session>(std::move(admission), entity, config, now));
  by_player_[session.admission.player] = &session;
  places_[&session] = {sessions_.size() - 1, players_.size()};
  players_.push_back(session.admission.player);
  by_entity_.resize(std::max<size_t>(by_entity_.size(), entity + 1));
  by_entity_[entity] = &session;
  ended_.forget(session.admission.player);
  unsettled_ = true;
  return session;
}

void SessionTable::unbind(Session& session) {
  by_entity_[session.player] = nullptr;
  const size_t place = places_.at(&session).player;
  places_.at(by_player_.at(players_.back())).player = place;
  players_[place] = players_.back();
  players_.pop_back();
  by_player_.erase(session.admission.player);
  session.phase = Session::Phase::kParting;
}

void SessionTable::note_overflow(Session& session) {
  session.ending = Departure::kBacklog;
  unsettled_ = true;
}

void SessionTable::erase(const Session& session) {
  const size_t place = places_.at(&session).session;
  places_.at(sessions_.back().get()).session = place;
  places_.erase(&session);
  std::swap(sessions_[place], sessions_.back());
  sessions_.pop_back();
}

}  // namespace reckon
