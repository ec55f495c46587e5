#include "reports/bytes_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "control/printable.h"
#include "reports/report.h"

namespace reckon {
namespace {

using ByteRow = ByteBreakdown::Row;

constexpr size_t kMaxBars = 24;
/// Less would be shown as 0.0.
constexpr double kLeastShownBytes = 0.05;
constexpr const char* kRemainderLabel = "remainder (headers, acks, resends)";

/// In the order of the chart's legend.
enum class ByteGroup : uint8_t { kKinds, kParts, kMessages, kEffects, kOwnState, kRemainder, kSeveral };

/// A kind's motion, fields and framing.
std::vector<ByteRow> rows_within(const ByteBreakdown::KindRow& kind) {
  std::vector<ByteRow> rows{{0, "motion", kind.motion}};
  for (const ByteRow& field : kind.fields) rows.push_back({field.id, "field " + field.name, field.bytes_per_s});
  rows.push_back({0, "framing", kind.framing});
  return rows;
}

std::string share_of_total(const ByteBreakdown& bytes, double bytes_per_s) {
  return fmt::format("{:.1f}%", bytes.total > 0 ? 100 * bytes_per_s / bytes.total : 0);
}

std::string on_one_line(const std::string& name) {
  std::string line = printable(name, name.size());
  std::ranges::replace(line, '\n', ' ');
  return line;
}

nlohmann::ordered_json row_report(const ByteRow& row) {
  return {{"id", row.id}, {"name", row.name}, {"bytes_per_s", rounded(row.bytes_per_s)}};
}

nlohmann::ordered_json rows_report(const std::vector<ByteRow>& rows) {
  nlohmann::ordered_json report = nlohmann::ordered_json::array();
  for (const ByteRow& row : rows) report.push_back(row_report(row));
  return report;
}

}  // namespace

std::string to_table(const ByteBreakdown& bytes, const std::string& heading) {
  std::vector<std::pair<std::string, double>> lines;
  const auto add = [&](size_t depth, const std::string& name, double bytes_per_s) {
    if (std::abs(bytes_per_s) >= kLeastShownBytes)
      lines.emplace_back(std::string(2 * depth, ' ') + on_one_line(name), bytes_per_s);
  };
  const auto add_group = [&](const std::string& name, const std::vector<ByteRow>& rows) {
    add(0, name, sum_of(rows));
    for (const ByteRow& row : rows) add(1, row.name, row.bytes_per_s);
  };
  add(0, "kinds", sum_of(bytes.kinds));
  for (const ByteBreakdown::KindRow& kind : bytes.kinds) {
    add(1, kind.name, kind.bytes_per_s);
    for (const ByteRow& row : rows_within(kind)) add(2, row.name, row.bytes_per_s);
  }
  add_group("parts", bytes.parts);
  add_group("messages", bytes.messages);
  add_group("effects", bytes.effects);
  add(0, "own state", bytes.own_state);
  add(0, kRemainderLabel, bytes.remainder);
  lines.emplace_back("total", bytes.total);

  size_t width = heading.size();
  for (const auto& line : lines) width = std::max(width, line.first.size());
  std::string table = fmt::format("{:<{}}  {:>9}  {:>6}\n", on_one_line(heading), width, "B/s a bot", "share");
  for (const auto& [name, bytes_per_s] : lines)
    table += fmt::format("{:<{}}  {:>9.1f}  {:>6}\n", name, width, bytes_per_s, share_of_total(bytes, bytes_per_s));
  return table;
}

nlohmann::ordered_json to_report(const ByteBreakdown& bytes) {
  nlohmann::ordered_json kinds = nlohmann::ordered_json::array();
  for (const ByteBreakdown::KindRow& kind : bytes.kinds) {
    nlohmann::ordered_json& report = kinds.emplace_back(row_report(kind));
    report["motion_bytes_per_s"] = rounded(kind.motion);
    report["framing_bytes_per_s"] = rounded(kind.framing);
    report["fields"] = rows_report(kind.fields);
  }
  return {{"kinds", kinds},
          {"parts", rows_report(bytes.parts)},
          {"messages", rows_report(bytes.messages)},
          {"effects", rows_report(bytes.effects)},
          {"own_state_bytes_per_s", rounded(bytes.own_state)},
          {"remainder_bytes_per_s", rounded(bytes.remainder)}};
}

BarChart empty_bytes_chart() {
  return {"Bytes down, for a bot and a second", {"kinds", "parts", "messages", "effects", "own state", "remainder"}};
}

BarChart::Section to_bars(const ByteBreakdown& bytes, const std::string& heading) {
  std::vector<BarChart::Bar> bars;
  const auto add = [&](ByteGroup group, const std::string& label, double bytes_per_s) {
    if (std::abs(bytes_per_s) < kLeastShownBytes) return;
    bars.push_back({label, bytes_per_s, fmt::format("{:.1f} B/s, {}", bytes_per_s, share_of_total(bytes, bytes_per_s)),
                    static_cast<size_t>(group)});
  };
  const auto add_each = [&](ByteGroup group, const std::string& prefix, const std::vector<ByteRow>& rows) {
    for (const ByteRow& row : rows) add(group, prefix + row.name, row.bytes_per_s);
  };
  for (const ByteBreakdown::KindRow& kind : bytes.kinds)
    add_each(ByteGroup::kKinds, kind.name + ": ", rows_within(kind));
  add_each(ByteGroup::kParts, "part ", bytes.parts);
  add_each(ByteGroup::kMessages, "message ", bytes.messages);
  add_each(ByteGroup::kEffects, "effect ", bytes.effects);
  add(ByteGroup::kOwnState, "own state", bytes.own_state);
  add(ByteGroup::kRemainder, kRemainderLabel, bytes.remainder);
  std::ranges::sort(bars, std::greater(), [](const BarChart::Bar& bar) { return std::tie(bar.value, bar.label); });

  if (bars.size() > kMaxBars) {
    const size_t count = bars.size() - (kMaxBars - 1);
    double rest = 0;
    for (; bars.size() >= kMaxBars; bars.pop_back()) rest += bars.back().value;
    add(ByteGroup::kSeveral, fmt::format("{} smaller rows", count), rest);
  }
  return {fmt::format("{}: {:.0f} B/s", heading, bytes.total), std::move(bars)};
}

}  // namespace reckon
