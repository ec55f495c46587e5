#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "reckon/result.h"

namespace reckon {

/// Room for milliseconds since 1970.
inline constexpr double kMaxTableTimeMs = 4e12;

struct TableRow {
  std::span<const std::string> columns;
  /// Tells whether 1,250 and 1.250 are decimals, or have a thousands separator.
  char decimal_mark = '.';
  size_t line = 0;
  /// In the order of `columns`.
  std::vector<std::string> cells;

  [[nodiscard]] Result<double> number(size_t column, double min, double max) const;
  [[nodiscard]] Error fault(size_t column, const std::string& what) const;
};

using RowReader = std::function<Problem(const TableRow&)>;

/// Reads chosen columns of a CSV file as people and spreadsheets save it: separated by commas, semicolons, tabs or
/// bars; with quotes, decimal commas, title lines, comments and empty rows; columns in any order and case.
/// The last of `columns` is one whose numbers are not all in the thousands.
/// `text` is UTF-8 with no byte-order mark. It stops at the first problem, which starts with the line.
Problem read_table(std::string_view text, const std::vector<std::string>& columns, const RowReader& read_row);

}  // namespace reckon
