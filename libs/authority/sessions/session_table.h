#pragma once

#include <unordered_map>

#include "authority/sessions/session.h"

namespace reckon {

/// A zone's sessions, by player and by entity.
class SessionTable {
 public:
  Session& add(Admission admission, EntityIndex entity, const Config& config, Time now);
  /// The session no longer has its player. What becomes of the entity is the caller's business.
  void unbind(Session& session);
  /// The last session takes its place in all().
  void erase(const Session& session);

  /// Queues a reliable message. A session that has no room for it is ended.
  void tell(Session& session, const auto& message, auto&&... append) {
    if (!session.has_channel() || enqueue(session.channel.stream(), message, append...)) return;
    session.ending = Departure::kBacklog;
    unsettled_ = true;
  }

  /// Those that are parting too.
  [[nodiscard]] std::span<const std::unique_ptr<Session>> all() const { return sessions_; }
  [[nodiscard]] std::span<const PlayerId> players() const { return players_; }
  // Null if there is none.
  [[nodiscard]] Session* of(PlayerId player) const {
    const auto found = by_player_.find(player);
    return found == by_player_.end() ? nullptr : found->second;
  }
  [[nodiscard]] Session* of(EntityIndex entity) const {
    return entity < by_entity_.size() ? by_entity_[entity] : nullptr;
  }

  /// Some session is not simply playing, so the next tick must look them over.
  [[nodiscard]] bool is_unsettled() const { return unsettled_; }
  void set_unsettled(bool unsettled) { unsettled_ = unsettled; }
  /// A client's resume tokens or connections have changed.
  void note_reach_changed() { reach_changed_ = true; }
  bool take_reach_changed() { return std::exchange(reach_changed_, false); }

 private:
  /// Where a session is in sessions_ and in players_, so that thousands can leave at once without a search for each.
  struct Places {
    size_t session = 0;
    size_t player = 0;
  };

  std::vector<std::unique_ptr<Session>> sessions_;
  std::vector<Session*> by_entity_;
  std::unordered_map<PlayerId, Session*> by_player_;
  /// The keys of by_player_ again, in one run of memory: they are reported several times a second.
  std::vector<PlayerId> players_;
  std::unordered_map<const Session*, Places> places_;
  bool unsettled_ = false;
  bool reach_changed_ = false;
};

}  // namespace reckon
