// Quantities as people type them.
#pragma once

#include "reckon/result.h"
#include "text/text.h"
#include "wire/time.h"

namespace reckon {

/// The whole text, as a finite number.
std::optional<double> parse_number(std::string_view text);
/// `500ms`, `20s`, `5m`, `1h`, `7d`.
Result<Duration> parse_duration(std::string_view text, Duration least, Duration most);
/// In the largest of those units that it is a whole number of.
std::string duration_text(Duration duration);
/// `5%`, as 0.05.
Result<double> parse_percentage(std::string_view text);
/// `5kB/s` or `40kbit/s`, in bytes a second.
Result<double> parse_byte_rate(std::string_view text);

}  // namespace reckon
