#pragma once

#include <string>
#include <string_view>

namespace reckon {

/// Any bytes, cut to this length, as UTF-8 with no control characters but newlines. Never empty.
std::string printable(std::string_view text, size_t max_bytes);

}  // namespace reckon
