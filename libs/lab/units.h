// Quantities as people type them.
#pragma once

#include <string_view>
#include <vector>

#include "reckon/result.h"
#include "wire/time.h"

namespace reckon {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// In quotes, shortened, and safe to print.
std::string quote(std::string_view text);

/// The whole text, as a finite number.
std::optional<double> parse_number(std::string_view text);
/// `500ms`, `20s`, `5m`, `1h`.
Result<Duration> parse_duration(std::string_view text);
/// `5%`, as 0.05.
Result<double> parse_percentage(std::string_view text);
/// `5kB/s` or `40kbit/s`, in bytes a second.
Result<double> parse_byte_rate(std::string_view text);

}  // namespace reckon
