#pragma once

#include <string>
#include <vector>

namespace reckon {

/// A chart with two linear axes.
struct Plot {
  struct Point {
    double x = 0;
    double y = 0;
    std::string label;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
    bool line = true;
    bool markers = true;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  /// A map: one scale for both axes, which need not start at zero.
  bool is_map = false;
  std::vector<Series> series;

  [[nodiscard]] std::string to_svg() const;
};

}  // namespace reckon
