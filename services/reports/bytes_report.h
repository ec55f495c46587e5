// Where the bytes down went: as a table, as JSON and as a chart.
#pragma once

#include <nlohmann/json.hpp>

#include "lab/figures/bar_chart.h"
#include "lab/figures/byte_breakdown.h"

namespace reckon {

/// It leaves out rows that round to zero.
std::string to_table(const ByteBreakdown& bytes, const std::string& heading);
/// Lists, not objects, since a name may be any text, even another type's number.
nlohmann::ordered_json to_report(const ByteBreakdown& bytes);

/// With the legend that to_bars() colours by.
BarChart empty_bytes_chart();
/// The table's innermost rows, largest first. The smallest of very many share one bar.
BarChart::Section to_bars(const ByteBreakdown& bytes, const std::string& heading);

}  // namespace reckon
