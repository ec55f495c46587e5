#pragma once

#include <string>
#include <vector>

#include "lab/figures/measurements.h"

namespace reckon {

/// A run's bytes down, for a bot and a second, under the game's names. Each list has all that the game declares, even
/// at zero, with the largest first.
struct ByteBreakdown {
  struct Row {
    uint32_t id = 0;
    /// The game's text, unchecked; or the id, if it has no name.
    std::string name;
    double bytes_per_s = 0;
  };
  /// Its records. Its parts are not in it, because a client may get them before it knows the entity's kind.
  struct KindRow : Row {
    double motion = 0;
    double framing = 0;
    std::vector<Row> fields;
  };

  std::vector<KindRow> kinds;
  std::vector<Row> parts;
  std::vector<Row> messages;
  std::vector<Row> effects;
  double own_state = 0;
  /// What is left of the total. A message counts when its last byte arrives, so in a very short run this may be
  /// negative.
  double remainder = 0;
  double total = 0;
};

ByteBreakdown break_down(const Model& model, const RunResult& result);

/// The sum of their bytes a second.
double sum_of(const auto& rows) {
  double sum = 0;
  for (const ByteBreakdown::Row& row : rows) sum += row.bytes_per_s;
  return sum;
}

}  // namespace reckon
