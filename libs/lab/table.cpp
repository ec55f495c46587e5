#include "lab/table.h"

#include <algorithm>

#include "lab/units.h"
#include "reckon/settings.h"

namespace reckon {
namespace {

constexpr size_t kMaxLinesBeforeHeader = 50;

struct Header {
  char separator = ',';
  size_t width = 0;
  std::vector<size_t> positions;
};

/// Takes one record off the front of `text`. A quoted cell may hold separators, doubled quotes and line ends.
std::vector<std::string> take_record(std::string_view& text, char separator, size_t& line) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '\r' && text.starts_with('\n')) continue;
    const bool ends_line = c == '\n' || c == '\r';
    line += ends_line ? 1 : 0;
    if (ends_line && !quoted) break;
    if (c == '"' && quoted && text.starts_with('"')) {
      text.remove_prefix(1);
      cells.back() += c;
    } else if (c == '"' && (quoted || trimmed(cells.back()).empty())) {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  return cells;
}

std::string column_name(const std::string& cell) {
  std::string name = lower_case(cell);
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
}

std::string joined(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

Result<Header> take_header(std::string_view& text, const std::vector<std::string>& columns, size_t& line) {
  Error closest{"line 1: no header with the columns " + joined(columns)};
  size_t fewest_missing = columns.size();
  while (!text.empty() && line <= kMaxLinesBeforeHeader) {
    const std::string at = "line " + std::to_string(line) + ": ";
    std::string_view rest;
    size_t next_line = 0;
    for (const char separator : {',', ';', '\t', '|'}) {
      rest = text;
      next_line = line;
      std::vector<std::string> names = take_record(rest, separator, next_line);
      std::ranges::transform(names, names.begin(), column_name);
      Header header{separator, names.size(), {}};
      std::vector<std::string> missing;
      for (const std::string& column : columns) {
        const auto count = std::ranges::count(names, column);
        if (count > 1) return Error{at + "two columns are named " += column};
        if (count == 0) missing.push_back(column);
        header.positions.push_back(std::ranges::find(names, column) - names.begin());
      }
      if (missing.empty()) {
        text = rest;
        line = next_line;
        return header;
      }
      if (missing.size() < fewest_missing) closest = {at + "the header lacks " += joined(missing)};
      fewest_missing = std::min(fewest_missing, missing.size());
    }
    text = rest;
    line = next_line;
  }
  return closest;
}

}  // namespace

Result<Table> Table::parse(std::string_view text, const std::vector<std::string>& columns) {
  size_t line = 1;
  const Result<Header> header = take_header(text, columns, line);
  if (!header) return header.error();
  Table table;
  table.columns_ = columns;
  while (!text.empty()) {
    Row row{line, {}};
    std::vector<std::string> cells = take_record(text, header->separator, line);
    // A spreadsheet's #DIV/0! is a mistake in a row, not a comment.
    const bool comment = cells.front().starts_with("# ") || (cells.front().starts_with('#') && cells.size() == 1);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty() || comment) continue;
    if (cells.size() > header->width) {
      return Error{"line " + std::to_string(row.line) + ": " + std::to_string(cells.size()) +
                   " cells, where the header has " + std::to_string(header->width)};
    }
    cells.resize(header->width);
    for (const size_t position : header->positions) row.cells.push_back(std::move(cells[position]));
    const bool repeats_header = std::ranges::equal(row.cells, columns, {}, column_name);
    if (!repeats_header) table.rows_.push_back(std::move(row));
  }
  return table;
}

Result<double> Table::number(const Row& row, size_t column, double min, double max) const {
  std::string text = row.cells[column];
  if (text.starts_with("\u2212")) text.replace(0, 3, "-");
  // In a column of times, 1,250 is as likely a thousand and more as it is one and a quarter.
  const size_t comma = text.find(',');
  if (comma != std::string::npos && text.size() - comma == 4 && columns_[column].ends_with("_ms")) {
    return fault(row, column, "could be a decimal or have a thousands separator: write it with a point, or without");
  }
  std::ranges::replace(text, ',', '.');
  const std::optional<double> value = parse_number(text);
  if (!value) return fault(row, column, "is not a number");
  if (*value < min || *value > max) return fault(row, column, "is not from " + to_text(min) + " to " + to_text(max));
  return *value;
}

Error Table::fault(const Row& row, size_t column, const std::string& what) const {
  return {"line " + std::to_string(row.line) + ": " + columns_[column] + " " + quote(row.cells[column]) + " " + what};
}

}  // namespace reckon
