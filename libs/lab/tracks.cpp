#include "lab/tracks.h"

#include <array>
#include <map>

#include "lab/table.h"

namespace reckon {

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
  const Result<Table> table = Table::parse(text, {"track", "t_ms", "x", "y", "yaw_deg", "pitch_deg"});
  if (!table) return table.error();
  constexpr std::array<double, 6> kLimits = {0, 4e12, 1e6, 1e6, 1e6, 90};
  Tracks tracks;
  std::map<std::string, size_t> by_name;
  for (const Table::Row& row : table->rows()) {
    if (row.cells[0].empty()) return table->fault(row, 0, "is empty");
    std::array<double, kLimits.size()> values{};
    for (size_t column = 1; column < values.size(); ++column) {
      const Result<double> value = table->number(row, column, -kLimits[column], kLimits[column]);
      if (!value) return value.error();
      values[column] = *value;
    }
    const auto [entry, added] = by_name.try_emplace(row.cells[0], tracks.size());
    if (added) tracks.emplace_back();
    std::vector<Track::Sample>& samples = tracks[entry->second].samples;
    const auto real = [&](size_t column) { return static_cast<float>(values[column]); };
    const Track::Sample sample{values[1] / 1000, {real(2), real(3), 0}, {wrap_degrees(real(4)), real(5)}};
    if (!samples.empty() && sample.seconds <= samples.back().seconds) {
      return table->fault(row, 1, "is not later than the track's previous row");
    }
    samples.push_back(sample);
  }

  std::erase_if(tracks, [](const Track& track) { return track.samples.size() < 2; });
  if (tracks.empty()) return Error{"no track has two rows or more"};
  for (Track& track : tracks) {
    const double start = track.samples.front().seconds;
    for (Track::Sample& sample : track.samples) sample.seconds -= start;
  }
  return tracks;
}

}  // namespace reckon
