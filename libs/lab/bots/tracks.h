#pragma once

#include <string_view>
#include <vector>

#include "reckon/math.h"
#include "reckon/result.h"

namespace reckon {

/// One unbroken stretch of recorded play, on the ground.
struct Track {
  struct Sample {
    double seconds = 0;
    Vec3 position;
    Aim aim;
  };

  /// At least two, starting at zero seconds.
  std::vector<Sample> samples;

  [[nodiscard]] double seconds() const { return samples.back().seconds; }
  /// The search starts at `cursor` and leaves it there, since a bot asks for one time after another.
  [[nodiscard]] Sample at(double time, size_t& cursor) const;
};

using Tracks = std::vector<Track>;

/// A table with the columns track, t_ms, x, y, yaw_deg and pitch_deg. A track's rows are in time order, and need not
/// stand together.
Result<Tracks> parse_tracks(std::string_view text);

}  // namespace reckon
