#include "authority/rules/game_metrics.h"

#include <cmath>
#include <utility>

namespace reckon {
namespace {

constexpr size_t kMaxMetricNameBytes = 64;
/// Whole numbers up to here add up exactly, so a gauge comes back to zero.
constexpr double kLargest = 1e15;
constexpr auto kGameBounds = std::to_array<double>(
    {0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6});

template <class T>
T* find_or_add(GameMetrics::ByName<T>& values, std::string_view name, const auto&... arguments) {
  if (const auto known = values.find(name); known != values.end()) return &known->second;
  const bool is_sound = !name.empty() && name.size() <= kMaxMetricNameBytes &&
                        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
  if (!is_sound || values.size() == GameMetrics::kMaxNames) return nullptr;
  return &values.try_emplace(std::string(name), arguments...).first->second;
}

}  // namespace

bool GameMetrics::count(std::string_view name, double amount) {
  double* counter = amount >= 0 && amount <= kLargest ? find_or_add(counters_, name) : nullptr;
  if (counter != nullptr) *counter += amount;
  return counter != nullptr;
}

bool GameMetrics::observe(std::string_view name, double value) {
  Histogram* histogram = std::abs(value) <= kLargest ? find_or_add(histograms_, name, kGameBounds) : nullptr;
  if (histogram != nullptr) histogram->add(value);
  return histogram != nullptr;
}

bool GameMetrics::set_gauge(std::string_view name, double value, ByName<double>& share) {
  double* gauge = std::abs(value) <= kLargest ? find_or_add(gauges_, name) : nullptr;
  if (gauge != nullptr) *gauge += value - std::exchange(*find_or_add(share, name), value);
  return gauge != nullptr;
}

void GameMetrics::remove(const ByName<double>& share) {
  for (const auto& [name, value] : share) gauges_[name] -= value;
}

}  // namespace reckon
