#include "lab/figures/bar_chart.h"

#include <fmt/format.h>

#include <algorithm>

#include "lab/figures/svg.h"

namespace reckon {

std::string BarChart::to_svg() const {
  constexpr double kMargin = 24;
  constexpr double kLongestBar = 400;
  constexpr double kFigureWidth = 130;
  constexpr double kRowHeight = 20;
  // The viewer chooses the font, so this errs on the wide side.
  const auto width_of = [](const std::string& text) { return 7.5 * static_cast<double>(text.size()); };

  double label_width = 120;
  double largest = 1e-9;
  for (const Section& section : sections) {
    for (const Bar& bar : section.bars) {
      label_width = std::max(label_width, width_of(bar.label));
      largest = std::max(largest, bar.value);
    }
  }
  const double axis = kMargin + label_width + 8;

  std::string body = svg_text(kMargin, 28, "font-size='16' font-weight='bold'", title);
  double left = kMargin;
  for (size_t group = 0; group < legend.size(); ++group) {
    body += svg_text(left, 54, fmt::format("fill='{}'", svg_colour(group)), "\u25CF " + legend[group]);
    left += 32 + width_of(legend[group]);
  }
  double top = 54;
  for (const Section& section : sections) {
    top += 1.75 * kRowHeight;
    body += svg_text(kMargin, top, "font-weight='bold'", section.heading);
    for (const Bar& bar : section.bars) {
      top += kRowHeight;
      const double length = std::max(kLongestBar * bar.value / largest, 0.0);
      body += svg_text(axis - 8, top, "text-anchor='end'", bar.label);
      body += fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='14' fill='{}'/>\n", axis, top - 11,
                          length, bar.group < legend.size() ? svg_colour(bar.group) : "#999");
      body += svg_text(axis + length + 6, top, "font-size='11'", bar.figure);
    }
  }
  return svg_start(std::max(axis + kLongestBar + kFigureWidth, left), top + kMargin) + body + "</svg>\n";
}

}  // namespace reckon
