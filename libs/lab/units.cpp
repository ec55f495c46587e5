#include "lab/units.h"

#include <charconv>
#include <cmath>

#include "reckon/settings.h"

namespace reckon {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

std::optional<double> parse_with_unit(std::string_view text, Units units) {
  text = trimmed(text);
  const size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = parse_number(text.substr(0, unit_start));
  for (const auto& [name, scale] : units) {
    if (number && trimmed(text.substr(unit_start)) == name) return *number * scale;
  }
  return number == 0 && unit_start == text.size() ? number : std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (size_t size = 0; size != text.size();) {
    size = text.size();
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 60;
  return to_text(std::string(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : ""));
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

Result<Duration> parse_duration(std::string_view text) {
  const std::optional<double> seconds = parse_with_unit(text, {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}});
  if (!seconds) return Error{quote(text) + " is not a duration like 500ms, 20s or 5m"};
  if (*seconds > 30 * 86400) return Error{quote(text) + " is longer than 30 days"};
  return from_seconds(*seconds);
}

Result<double> parse_percentage(std::string_view text) {
  const std::optional<double> share = parse_with_unit(text, {{"%", 0.01}});
  if (!share || *share > 1) return Error{quote(text) + " is not a percentage from 0% to 100%"};
  return *share;
}

Result<double> parse_byte_rate(std::string_view text) {
  const std::optional<double> rate =
      parse_with_unit(text, {{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"kbit/s", 125}, {"Mbit/s", 125e3}});
  if (!rate || *rate < 100) return Error{quote(text) + " is not a rate of 100B/s or more, like 5kB/s or 40kbit/s"};
  return *rate;
}

}  // namespace reckon
