#include "text/units.h"

#include <charconv>
#include <cmath>
#include <span>

#include "reckon/settings.h"

namespace reckon {
namespace {

using Unit = std::pair<std::string_view, double>;

constexpr std::array<Unit, 5> kTimeUnits = {{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 1e-3}}};
constexpr std::array<Unit, 1> kShareUnits = {{{"%", 0.01}}};
constexpr std::array<Unit, 5> kRateUnits = {
    {{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"kbit/s", 125}, {"Mbit/s", 125e3}}};

std::optional<double> parse_with_unit(std::string_view text, std::span<const Unit> units) {
  text = trimmed(text);
  const size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = parse_number(text.substr(0, unit_start));
  for (const auto& [name, scale] : units) {
    if (number && trimmed(text.substr(unit_start)) == name) return *number * scale;
  }
  return number == 0 && unit_start == text.size() ? number : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

Result<Duration> parse_duration(std::string_view text, Duration least, Duration most) {
  const std::optional<double> seconds = parse_with_unit(text, kTimeUnits);
  if (!seconds) return Error{quote(text) + " is not a duration like 500ms, 20s or 5m"};
  if (*seconds > to_seconds(most) + 1 || from_seconds(*seconds) < least || from_seconds(*seconds) > most) {
    return Error{quote(text) + " is not from " + duration_text(least) + " to " + duration_text(most)};
  }
  return from_seconds(*seconds);
}

std::string duration_text(Duration duration) {
  if (duration == Duration::zero()) return "0s";
  for (const auto& [name, seconds] : kTimeUnits) {
    const Duration unit = from_seconds(seconds);
    if (duration % unit == Duration::zero()) return std::to_string(duration / unit).append(name);
  }
  return to_text(to_milliseconds(duration)) + "ms";
}

Result<double> parse_percentage(std::string_view text) {
  const std::optional<double> share = parse_with_unit(text, kShareUnits);
  if (!share || *share > 1) return Error{quote(text) + " is not a percentage from 0% to 100%"};
  return *share;
}

Result<double> parse_byte_rate(std::string_view text) {
  const std::optional<double> rate = parse_with_unit(text, kRateUnits);
  if (!rate || *rate < 100 || *rate > 1e10) {
    return Error{quote(text) + " is not a rate from 100B/s to 10000MB/s, like 5kB/s or 40kbit/s"};
  }
  return *rate;
}

}  // namespace reckon
