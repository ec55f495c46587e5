#include "lab/table.h"

#include <algorithm>

#include "reckon/settings.h"
#include "text/units.h"

namespace reckon {
namespace {

constexpr size_t kMaxLinesBeforeHeader = 50;
constexpr size_t kMaxRecordBytes = 64 << 10;

struct Header {
  char separator = ',';
  size_t width = 0;
  std::vector<size_t> positions;
};

/// What is left of a file.
struct Unread {
  std::string_view text;
  size_t line = 1;
};

Error at_line(size_t line, const std::string& what) { return {"line " + std::to_string(line) + ": " + what}; }

/// A quoted cell may hold separators, doubled quotes and line ends.
Result<std::vector<std::string>> take_record(Unread& unread, char separator) {
  const Unread start = unread;
  std::string_view& text = unread.text;
  std::vector<std::string> cells(1);
  bool quoted = false;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '\r' && text.starts_with('\n')) continue;
    const bool ends_line = c == '\n' || c == '\r';
    unread.line += ends_line ? 1 : 0;
    if (ends_line && !quoted) break;
    if (start.text.size() - text.size() > kMaxRecordBytes) {
      if (quoted) break;
      return at_line(start.line, "it is longer than 64 KiB");
    }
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
  if (quoted) return at_line(start.line, "the quote in cell " + std::to_string(cells.size()) + " is not closed");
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

Result<Header> take_header(Unread& unread, const std::vector<std::string>& columns) {
  Error closest = at_line(1, "no header with the columns " + joined(columns));
  size_t fewest_missing = columns.size();
  while (!unread.text.empty() && unread.line <= kMaxLinesBeforeHeader) {
    for (const char separator : {',', ';', '\t', '|'}) {
      Unread rest = unread;
      Result<std::vector<std::string>> names = take_record(rest, separator);
      if (!names) continue;
      std::ranges::transform(*names, names->begin(), column_name);
      Header header{separator, names->size(), {}};
      std::vector<std::string> missing;
      for (const std::string& column : columns) {
        const auto count = std::ranges::count(*names, column);
        if (count > 1) return at_line(unread.line, "two columns are named " + column);
        if (count == 0) missing.push_back(column);
        header.positions.push_back(std::ranges::find(*names, column) - names->begin());
      }
      if (missing.empty()) {
        unread = rest;
        return header;
      }
      if (missing.size() < fewest_missing) closest = at_line(unread.line, "the header lacks " + joined(missing));
      fewest_missing = std::min(fewest_missing, missing.size());
    }
    // A title is one line, whatever quotes it has.
    unread.text.remove_prefix(std::min(unread.text.find_first_of("\r\n"), unread.text.size() - 1));
    unread.text.remove_prefix(unread.text.starts_with("\r\n") ? 2 : 1);
    ++unread.line;
  }
  return closest;
}

Problem read_rows(Unread unread, const Header& header, TableRow row, const RowReader& read_row) {
  while (!unread.text.empty()) {
    row.line = unread.line;
    Result<std::vector<std::string>> record = take_record(unread, header.separator);
    if (!record) return record.error();
    std::vector<std::string>& cells = *record;
    // A spreadsheet's #DIV/0! is a mistake in a row, not a comment.
    const bool comment = cells.front().starts_with("# ") || (cells.front().starts_with('#') && cells.size() == 1);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty() || comment) continue;
    if (cells.size() > header.width) {
      return at_line(row.line,
                     std::to_string(cells.size()) + " cells, where the header has " + std::to_string(header.width));
    }
    row.cells.clear();
    for (const size_t at : header.positions) row.cells.push_back(at < cells.size() ? std::move(cells[at]) : "");
    const bool repeats_header = std::ranges::equal(row.cells, row.columns, {}, column_name);
    if (Problem problem = repeats_header ? std::nullopt : read_row(row)) return problem;
  }
  return std::nullopt;
}

/// With either decimal mark, and either minus sign.
std::optional<double> cell_number(std::string text) {
  if (text.starts_with("\u2212")) text.replace(0, 3, "-");
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

/// Whether a number is written like 1,250 or 12.500, and unlike 0,250 or 1.25.
bool could_be_thousands(std::string_view number) {
  number.remove_prefix(std::min(number.find_first_of("0123456789.,"), number.size()));
  const size_t mark = number.find_first_of(".,");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number.front() != '0' &&
         number.find_first_of("eE") == std::string_view::npos;
}

/// That of the first number which leaves no doubt; or else one that the last column has on every row. Failing that,
/// semicolons are the sign of decimal commas.
char find_decimal_mark(const Unread& rows, const Header& header, const std::vector<std::string>& columns) {
  std::string candidates = ".,";
  read_rows(rows, header, {columns}, [&](const TableRow& row) -> Problem {
    for (const std::string& cell : row.cells) {
      const size_t mark = cell.find_first_of(".,");
      if (mark == std::string::npos || could_be_thousands(cell) || !cell_number(cell)) continue;
      candidates.assign(1, cell[mark]);
      return Error{"enough has been read"};
    }
    std::erase_if(candidates, [&](char mark) { return row.cells.back().find(mark) == std::string::npos; });
    return std::nullopt;
  });
  if (candidates.size() == 1) return candidates.front();
  return header.separator == ';' ? ',' : '.';
}

}  // namespace

Problem read_table(std::string_view text, const std::vector<std::string>& columns, const RowReader& read_row) {
  Unread unread{text};
  const Result<Header> header = take_header(unread, columns);
  if (!header) return header.error();
  return read_rows(unread, *header, {columns, find_decimal_mark(unread, *header, columns)}, read_row);
}

Result<double> TableRow::number(size_t column, double min, double max) const {
  const std::string& text = cells[column];
  const std::optional<double> value = cell_number(text);
  if (!value) return fault(column, "is not a number");
  if (could_be_thousands(text) && text.find(decimal_mark) == std::string::npos) {
    return fault(column, std::string("may have a thousands separator: leave that out, or write a decimal with a ") +
                             (decimal_mark == '.' ? "point" : "comma"));
  }
  if (*value < min || *value > max) return fault(column, "is not from " + to_text(min) + " to " + to_text(max));
  return *value;
}

Error TableRow::fault(size_t column, const std::string& what) const {
  return at_line(line, columns[column] + " " + quote(cells[column]) + " " + what);
}

}  // namespace reckon
