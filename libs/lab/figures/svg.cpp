#include "lab/figures/svg.h"

#include <fmt/format.h>

#include <array>

#include "control/printable.h"

namespace reckon {
namespace {

std::string escaped(std::string_view text) {
  if (text.empty()) return {};
  std::string out;
  for (const char c : printable(text, text.size())) {
    const bool special = c == '<' || c == '>' || c == '&' || c == '"';
    out += special ? fmt::format("&#{};", int{c}) : std::string(1, c == '\n' ? ' ' : c);
    // These two are sound UTF-8, but not XML.
    if (out.ends_with("\xEF\xBF\xBE") || out.ends_with("\xEF\xBF\xBF")) out.replace(out.size() - 3, 3, "?");
  }
  return out;
}

}  // namespace

std::string svg_start(double width, double height) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='12' fill='#333'>\n<rect width='100%' height='100%' fill='white'/>\n",
      width, height);
}

std::string svg_text(double x, double y, std::string_view attributes, std::string_view words) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped(words));
}

const char* svg_colour(size_t index) {
  // Okabe and Ito's, which stay apart for colour-blind readers.
  constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
  return kColours[index % kColours.size()];
}

}  // namespace reckon
