#pragma once

#include "lab/bots/tracks.h"
#include "lab/figures/measurements.h"
#include "reckon/server.h"

namespace reckon {

/// Hands out a behaviour to each bot: recorded tracks, or the named ones in turn.
class Casting {
 public:
  struct Part {
    std::unique_ptr<Behaviour> behaviour;
    /// Reckon's own behaviours never look at others, so their clients need not keep them.
    bool looks_around = false;
  };

  /// `names` may be Reckon's (wander, straight, strafe, idle) or the game's. With none, bots get a mix of Reckon's.
  static Result<Casting> named(const ServerGame& game, const std::vector<std::string>& names);
  static Casting following(Tracks tracks);

  /// Must not outlive this.
  [[nodiscard]] Part part_for(size_t bot, Measurements& measurements) const;

 private:
  struct Role {
    NamedBehaviour behaviour;
    bool looks_around = false;
  };

  std::vector<Role> roles_;
  std::shared_ptr<const Tracks> tracks_;
};

}  // namespace reckon
