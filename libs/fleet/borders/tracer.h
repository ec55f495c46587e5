#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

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
  /// After a tick's calls of find().
  void end_tick();

  /// One of this zone's own has been despawned, or has left the game.
  void note_end(EntityId entity);
  [[nodiscard]] bool has_ended(EntityId entity) const { return std::ranges::count(ended_, entity) > 0; }

  void take_question(uint32_t cell, const v1::Trace& question);
  void take_answer(uint32_t cell, const v1::Trace& answer);

 private:
  struct Search {
    Tick since;
    Tick ask_at;
    Tick wanted;
    std::set<uint32_t> unanswered;
    /// Some zone has had it meanwhile.
    bool is_in_doubt = true;
  };

  void ask(EntityId entity, Search& search);

  Zone& zone_;
  const BorderSender& sender_;
  const Handoffs& handoffs_;
  std::map<EntityId, Search> searches_;
  std::map<EntityId, uint32_t> found_;
  size_t questions_in_tick_ = 0;
  /// A ring of the latest. It only shortens searches, so it is not saved.
  std::vector<EntityId> ended_;
  size_t next_ended_ = 0;
};

}  // namespace reckon
