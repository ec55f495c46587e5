#include "lab/bots/tracks.h"

#include <array>
#include <map>

#include "lab/table.h"

namespace reckon {
namespace {

/// Closer times could become equal when the track is moved to start at zero.
constexpr double kLeastStepSeconds = 2e-6;

Problem add_sample(Track& track, const TableRow& row) {
  constexpr std::array<double, 6> kLimits = {0, kMaxTableTimeMs, 1e6, 1e6, 1e6, 90};
  if (row.cells[0].empty()) return row.fault(0, "is empty");
  std::array<double, kLimits.size()> values{};
  for (size_t column = 1; column < values.size(); ++column) {
    const Result<double> value = row.number(column, -kLimits[column], kLimits[column]);
    if (!value) return value.error();
    values[column] = *value;
  }
  const auto real = [&](size_t column) { return static_cast<float>(values[column]); };
  const Track::Sample sample{values[1] / 1000, {real(2), real(3), 0}, {wrap_degrees(real(4)), real(5)}};
  if (!track.samples.empty() && sample.seconds - track.samples.back().seconds < kLeastStepSeconds) {
    return row.fault(1, "is not later than the track's previous row");
  }
  track.samples.push_back(sample);
  return std::nullopt;
}

}  // namespace

Track::Sample Track::at(double time, size_t& cursor) const {
  if (cursor + 1 >= samples.size() || samples[cursor].seconds > time) cursor = 0;
  while (cursor + 2 < samples.size() && samples[cursor + 1].seconds <= time) ++cursor;
  const Sample& before = samples[cursor];
  const Sample* after = &samples[cursor + 1];
  const auto share =
      static_cast<float>(std::clamp((time - before.seconds) / (after->seconds - before.seconds), 0., 1.));
  return {time, lerp(before.position, after->position, share), lerp(before.aim, after->aim, share)};
}

Result<Tracks> parse_tracks(std::string_view text) {
  Tracks tracks;
  std::map<std::string, size_t> by_name;
  const Problem problem =
      read_table(text, {"track", "t_ms", "x", "y", "yaw_deg", "pitch_deg"}, [&](const TableRow& row) {
        const auto [entry, added] = by_name.try_emplace(row.cells[0], tracks.size());
        return add_sample(added ? tracks.emplace_back() : tracks[entry->second], row);
      });
  if (problem) return *problem;

  std::erase_if(tracks, [](const Track& track) { return track.samples.size() < 2; });
  if (tracks.empty()) return Error{"no track has two rows or more"};
  for (Track& track : tracks) {
    const double start = track.samples.front().seconds;
    for (Track::Sample& sample : track.samples) sample.seconds -= start;
  }
  return tracks;
}

}  // namespace reckon
