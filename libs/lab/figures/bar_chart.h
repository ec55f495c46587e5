#pragma once

#include <string>
#include <vector>

namespace reckon {

/// Horizontal bars, in sections that share one scale.
struct BarChart {
  struct Bar {
    std::string label;
    double value = 0;
    /// Written after the bar.
    std::string figure;
    /// Its place in `legend`, which gives its colour. It is grey if that is past the end.
    size_t group = 0;
  };
  struct Section {
    std::string heading;
    std::vector<Bar> bars;
  };

  std::string title;
  std::vector<std::string> legend;
  std::vector<Section> sections;

  [[nodiscard]] std::string to_svg() const;
};

}  // namespace reckon
