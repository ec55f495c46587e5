#include "authority/sessions/session_table.h"

namespace reckon {

Session& SessionTable::add(Admission admission, EntityIndex entity, const Config& config, Time now) {
  Session& session = *sessions_.emplace_back(std::make_unique<Session>(std::move(admission), entity, config, now));
  by_player_[session.admission.player] = &session;
  players_.push_back(session.admission.player);
  by_entity_.resize(std::max<size_t>(by_entity_.size(), entity + 1));
  by_entity_[entity] = &session;
  unsettled_ = true;
  return session;
}

void SessionTable::unbind(Session& session) {
  by_entity_[session.player] = nullptr;
  by_player_.erase(session.admission.player);
  std::erase(players_, session.admission.player);
  session.phase = Session::Phase::kParting;
}

void SessionTable::erase(const Session& session) {
  std::erase_if(sessions_, [&](const auto& other) { return other.get() == &session; });
}

}  // namespace reckon
