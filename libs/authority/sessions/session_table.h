#pragma once

#include <unordered_map>

#include "authority/sessions/ended_sessions.h"
#include "authority/sessions/session.h"

namespace reckon {

/// A zone's sessions, by player and by entity.
class SessionTable {
 public:
  explicit SessionTable(ChangedRows& changes) : ended_(changes) {}

  Session& add(Admission admission, EntityIndex entity, const Config& config, Time now);
  /// The session no longer has its player. What becomes of the entity is the caller's business.
  void unbind(Session& session);
  /// The last session takes its place in all().
  void erase(const Session& session);

  /// Queues a reliable message, ahead of any that are waiting their turn. A session that has no room for it is ended.
  void tell(Session& session, const auto& message, auto&&... append) {
    if (session.has_channel() && !enqueue(session.channel.stream(), message, append...)) note_overflow(session);
  }
  /// The same, behind all others. The simulation keeps the game's messages within the room that there is.
  void tell_in_turn(Session& session, const auto& message, Bytes rest = {}) {
    const auto append = [&](BitWriter& bits) { bits.write_bytes(rest); };
    const auto send = [&](Bytes bytes) { return session.channel.stream().send_in_turn(bytes); };
    if (session.has_channel() && !pack_message(message, append, send)) note_overflow(session);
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

  EndedSessions& ended() { return ended_; }
  [[nodiscard]] const EndedSessions& ended() const { return ended_; }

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

  void note_overflow(Session& session);

  std::vector<std::unique_ptr<Session>> sessions_;
  std::vector<Session*> by_entity_;
  std::unordered_map<PlayerId, Session*> by_player_;
  /// The keys of by_player_ again, in one run of memory: they are reported several times a second.
  std::vector<PlayerId> players_;
  std::unordered_map<const Session*, Places> places_;
  EndedSessions ended_;
  bool unsettled_ = false;
  bool reach_changed_ = false;
};

}  // namespace reckon
