#pragma once

#include <string_view>
#include <vector>

#include "reckon/result.h"

namespace reckon {

/// Chosen columns of a CSV file, read as people and spreadsheets save it: separated by commas, semicolons, tabs or
/// bars; with quotes, decimal commas, title lines, comments and empty rows; columns in any order and case.
class Table {
 public:
  struct Row {
    size_t line = 0;
    /// In the order in which the columns were asked for.
    std::vector<std::string> cells;
  };

  /// `text` is UTF-8 with no byte-order mark. Errors start with the line.
  static Result<Table> parse(std::string_view text, const std::vector<std::string>& columns);

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] Result<double> number(const Row& row, size_t column, double min, double max) const;
  [[nodiscard]] Error fault(const Row& row, size_t column, const std::string& what) const;

 private:
  std::vector<std::string> columns_;
  std::vector<Row> rows_;
};

}  // namespace reckon
