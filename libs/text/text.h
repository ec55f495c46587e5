#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reckon {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// In quotes, shortened, and safe to print.
std::string quote(std::string_view text);

}  // namespace reckon
