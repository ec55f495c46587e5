#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_set>

#include "authority/zone.h"
#include "fleet/borders/border_sender.h"
#include "fleet/borders/handoffs.h"

namespace reckon {

/// Finds the zone that owns an entity of which this one has no mirror, by asking every cell of the instance.
///
/// The entity may cross a border between two answers. So it is taken to be gone only if its last zone says so, or if
/// no zone has had it, or a parcel of it, at any time since the asking began.
class Tracer {
 public:
  struct Finding {
    bool is_gone = false;
    /// Unless it is gone. Nothing while the search goes on.
    std::optional<uint32_t> cell;
  };

  Tracer(Zone& zone, const BorderSender& sender, const Handoffs& handoffs)
      : zone_(zone), sender_(sender), handoffs_(handoffs) {}

  /// Once a tick, for as long as it is wanted.
  Finding find(EntityId entity);
  /// It was not where it was found.
  void forget(EntityId entity) { found_.erase(entity); }
  /// After a tick's calls of find(): sends the questions.
  void end_tick();

  /// One of this zone's own has been despawned, or has left the game.
  void note_end(EntityId entity);
  [[nodiscard]] bool has_ended(EntityId entity) const { return ended_.contains(entity); }

  void take_question(uint32_t cell, const v1::Trace& question);
  void take_answer(uint32_t cell, const v1::Trace& answer);

 private:
  struct Search {
    Tick since;
    /// kLastTick while it waits for its turn.
    Tick ask_at;
    Tick wanted;
    std::set<uint32_t> unanswered;
    /// Some zone has had it meanwhile.
    bool is_in_doubt = true;
  };

  /// Returns how many cells it asked.
  size_t ask(EntityId entity, Search& search);

  Zone& zone_;
  const BorderSender& sender_;
  const Handoffs& handoffs_;
  std::map<EntityId, Search> searches_;
  std::map<EntityId, uint32_t> found_;
  /// Those that are due to ask, the longest waiting first.
  std::deque<EntityId> turns_;
  /// The latest, and again in order. They only shorten searches, so they are not saved.
  std::unordered_set<EntityId> ended_;
  std::deque<EntityId> ends_;
};

}  // namespace reckon
