#include "lab/figures/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/figures/svg.h"

namespace reckon {
namespace {

constexpr double kLeft = 64;
constexpr double kTop = 72;
constexpr double kWidth = 620;
constexpr double kHeight = 380;

struct Axis {
  double min = 1e300;
  double max = -1e300;

  void include(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  void widen_to(double span) {
    const double middle = (min + max) / 2;
    *this = {middle - span / 2, middle + span / 2};
  }
  [[nodiscard]] double span() const { return std::max(max - min, 1e-9); }
  [[nodiscard]] double share(double value) const { return (value - min) / span(); }

  /// Multiples of 1, 2 or 5 times a power of ten.
  [[nodiscard]] std::vector<double> marks() const {
    const double power = std::pow(10, std::floor(std::log10(span() / 4)));
    const double step = power * (span() / power > 20 ? 5 : span() / power > 9 ? 2 : 1);
    std::vector<double> values;
    for (auto n = static_cast<int64_t>(std::ceil(min / step)); static_cast<double>(n) * step <= max; ++n) {
      values.push_back(static_cast<double>(n) * step);
    }
    return values;
  }
};

class Canvas {
 public:
  explicit Canvas(const Plot& plot) {
    for (const Plot::Series& series : plot.series) {
      for (const Plot::Point& point : series.points) {
        x_.include(point.x);
        y_.include(point.y);
      }
    }
    if (plot.is_map && x_.min <= x_.max) {
      const double per_pixel = std::max({x_.span() / kWidth, y_.span() / kHeight, 1e-3}) * 1.1;
      x_.widen_to(per_pixel * kWidth);
      y_.widen_to(per_pixel * kHeight);
      return;
    }
    for (Axis* axis : {&x_, &y_}) *axis = {0, axis->max > 0 ? axis->max * 1.12 : 1};
  }

  void text(double x, double y, const std::string& attributes, const std::string& words) {
    svg += svg_text(x, y, attributes, words);
  }

  void grid() {
    for (const double mark : x_.marks()) {
      svg += fmt::format("<path d='M{:.1f} {}v{}' stroke='#e4e4e4'/>\n", left(mark), kTop, kHeight);
      text(left(mark), kTop + kHeight + 18, "text-anchor='middle'", fmt::format("{:g}", mark));
    }
    for (const double mark : y_.marks()) {
      svg += fmt::format("<path d='M{} {:.1f}h{}' stroke='#e4e4e4'/>\n", kLeft, top(mark), kWidth);
      text(kLeft - 8, top(mark) + 4, "text-anchor='end'", fmt::format("{:g}", mark));
    }
  }

  void draw(const Plot::Series& series, const char* colour) {
    if (series.line) {
      svg += fmt::format("<polyline fill='none' stroke='{}' stroke-width='1.5' points='", colour);
      for (const Plot::Point& point : series.points) svg += fmt::format("{:.1f},{:.1f} ", left(point.x), top(point.y));
      svg += "'/>\n";
    }
    for (const Plot::Point& point : series.points) {
      const double x = left(point.x);
      const double y = top(point.y);
      if (series.markers) svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", x, y, colour);
      if (!point.label.empty()) text(x + 6, y - 6, fmt::format("font-size='10' fill='{}'", colour), point.label);
    }
  }

  std::string svg;

 private:
  [[nodiscard]] double left(double x) const { return kLeft + kWidth * x_.share(x); }
  [[nodiscard]] double top(double y) const { return kTop + kHeight * (1 - y_.share(y)); }

  Axis x_;
  Axis y_;
};

}  // namespace

std::string Plot::to_svg() const {
  Canvas canvas(*this);
  canvas.svg = svg_start(kLeft + kWidth + 36, kTop + kHeight + 56);
  canvas.text(kLeft, 28, "font-size='16' font-weight='bold'", title);
  canvas.text(kLeft + kWidth / 2, kTop + kHeight + 42, "text-anchor='middle'", x_label);
  canvas.text(-kTop - kHeight / 2, 20, "text-anchor='middle' transform='rotate(-90)'", y_label);
  canvas.grid();
  double legend_left = kLeft;
  for (size_t i = 0; i < series.size(); ++i) {
    const char* colour = svg_colour(i);
    canvas.draw(series[i], colour);
    canvas.text(legend_left, 54, fmt::format("fill='{}'", colour), "\u25CF " + series[i].name);
    legend_left += 32 + 7 * static_cast<double>(series[i].name.size());
  }
  return canvas.svg + "</svg>\n";
}

}  // namespace reckon
