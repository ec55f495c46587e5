#pragma once

#include <map>
#include <string>

#include "authority/rules/rule_monitor.h"
#include "wire/histogram.h"

namespace reckon {

/// What the rules of all of a server's zones have measured, by name.
class GameMetrics {
 public:
  /// Of each kind.
  static constexpr size_t kMaxNames = 64;

  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  // False if the name is unsound or one too many, or the value is not finite. A counter refuses less than zero.
  bool count(std::string_view name, double amount);
  bool observe(std::string_view name, double value);
  /// `share` is what this zone has set so far.
  bool set_gauge(std::string_view name, double value, ByName<double>& share);
  /// Takes a zone's share out of the gauges.
  void remove(const ByName<double>& share);

  [[nodiscard]] const ByName<double>& counters() const { return counters_; }
  [[nodiscard]] const ByName<double>& gauges() const { return gauges_; }
  [[nodiscard]] const ByName<Histogram>& histograms() const { return histograms_; }

 private:
  ByName<double> counters_;
  ByName<double> gauges_;
  ByName<Histogram> histograms_;
};

}  // namespace reckon
