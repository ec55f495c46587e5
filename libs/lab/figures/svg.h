// What the lab's charts have in common.
#pragma once

#include <string>
#include <string_view>

namespace reckon {

/// The opening tag, and a white ground.
std::string svg_start(double width, double height);
/// `words` may be any bytes, and stay text.
std::string svg_text(double x, double y, std::string_view attributes, std::string_view words);
/// They repeat after the sixth.
const char* svg_colour(size_t index);

}  // namespace reckon
