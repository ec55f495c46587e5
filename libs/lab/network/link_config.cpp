#include "lab/network/link_config.h"

#include <algorithm>
#include <set>

#include "lab/table.h"
#include "text/units.h"

namespace reckon {
namespace {

template <class T>
Problem assign(T& target, const Result<T>& value) {
  if (!value) return value.error();
  target = *value;
  return std::nullopt;
}

Problem load_recording(LinkConfig& link, const std::string& path, const LinkConfig::FileReader& read_file) {
  const Result<std::string> text = read_file(path);
  if (!text) return text.error();
  Result<LinkRecording> recording = LinkRecording::parse(*text);
  if (!recording) return Error{path + ": " + recording.error().message};
  link.recording = std::make_shared<const LinkRecording>(std::move(*recording));
  return std::nullopt;
}

Problem apply(LinkConfig& link, std::string_view key, std::string_view value, const LinkConfig::FileReader& read_file) {
  if (key == "rtt") return assign(link.rtt, parse_duration(value, 0s, 1min));
  if (key == "jitter") return assign(link.jitter, parse_duration(value, 0s, 1min));
  if (key == "loss") return assign(link.loss, parse_percentage(value));
  if (key == "burst") return assign(link.burst, parse_duration(value, 0s, 1h));
  if (key == "duplicate") return assign(link.duplicate, parse_percentage(value));
  if (key == "reorder") return assign(link.reorder, parse_percentage(value));
  if (key == "rate") return assign(link.bytes_per_s, parse_byte_rate(value));
  if (key == "file") return load_recording(link, std::string(value), read_file);
  if (key != "blackout") return Error{"not one of rtt, jitter, loss, burst, duplicate, reorder, rate, blackout, file"};
  const std::vector<std::string_view> parts = split(value, '@');
  if (parts.size() != 2) return Error{quote(value) + " is not a length and a start, like 2s@10s"};
  if (Problem problem = assign(link.blackout, parse_duration(parts[0], 0s, 24h))) return problem;
  return assign(link.blackout_at, parse_duration(parts[1], 0s, 30 * 24h));
}

}  // namespace

Result<LinkRecording> LinkRecording::parse(std::string_view text) {
  LinkRecording recording;
  std::optional<double> first_ms;
  const Problem problem = read_table(text, {"t_ms", "rtt_ms"}, [&](const TableRow& row) -> Problem {
    const Result<double> t_ms = row.number(0, 0, kMaxTableTimeMs);
    const Result<double> rtt_ms = row.number(1, 0, 600000);
    if (!t_ms || !rtt_ms) return t_ms ? rtt_ms.error() : t_ms.error();
    first_ms = first_ms.value_or(*t_ms);
    const Duration at = from_seconds((*t_ms - *first_ms) / 1000);
    if (!recording.samples_.empty() && at < recording.samples_.back().at) {
      return row.fault(0, "is earlier than the row before");
    }
    recording.samples_.push_back({at, from_seconds(*rtt_ms / 1000)});
    return std::nullopt;
  });
  if (problem) return *problem;
  if (recording.samples_.empty()) return Error{"there are no rows under the header"};
  return recording;
}

Duration LinkRecording::rtt_at(Duration elapsed) const {
  const Duration within = std::max(elapsed, Duration::zero()) % (samples_.back().at + 1ms);
  return std::prev(std::ranges::upper_bound(samples_, within, {}, &Sample::at))->rtt;
}

Result<LinkConfig> LinkConfig::parse(std::string_view text, const FileReader& read_file) {
  LinkConfig link;
  std::set<std::string_view> seen;
  for (const std::string_view part : split(text, ',')) {
    if (trimmed(part).empty()) continue;
    const size_t equals = part.find('=');
    if (equals == std::string_view::npos) return Error{quote(part) + " is not key=value, like rtt=100ms"};
    const std::string_view key = trimmed(part.substr(0, equals));
    if (!seen.insert(key).second) return Error{quote(key) + " is given twice"};
    if (Problem problem = apply(link, key, trimmed(part.substr(equals + 1)), read_file)) {
      return Error{quote(key) + ": " + problem->message};
    }
  }
  if (link.recording && (seen.contains("rtt") || seen.contains("jitter"))) {
    return Error{"file stands in for rtt and jitter: give one or the other"};
  }
  if (link.burst > Duration::zero() && link.loss == 0) return Error{"burst shapes loss, so it needs loss too"};
  return link;
}

}  // namespace reckon
