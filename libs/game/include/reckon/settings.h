#pragma once

#include <array>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "reckon/result.h"

namespace reckon {

/// Later versions may add alternatives.
using SettingValue = std::variant<bool, double, std::string, std::array<double, 2>>;
using SettingValues = std::map<std::string, SettingValue, std::less<>>;

/// Reads settings with their defaults and limits. A bad value gives the default and is reported by problem().
/// A game is handed one for its `[game]` table, which every client also receives.
class SettingsReader {
 public:
  /// Reads the keys of `values` that start with `prefix`, which calls then leave out.
  SettingsReader(const SettingValues& values, std::string prefix) : values_(values), prefix_(std::move(prefix)) {}

  bool flag(const std::string& key, bool fallback);
  double number(const std::string& key, double fallback, double min, double max);
  int integer(const std::string& key, int fallback, int min, int max);
  std::array<double, 2> pair(const std::string& key, std::array<double, 2> fallback, double min, double max);
  /// The first option is the default, so there must be one.
  std::string choice(const std::string& key, const std::vector<std::string>& options);
  void reject(const std::string& key, const std::string& reason);

  /// The first bad value. Its message starts with the full key.
  [[nodiscard]] const Problem& problem() const { return problem_; }
  /// Every key that was asked for, with the value that it was given.
  [[nodiscard]] const SettingValues& in_effect() const { return in_effect_; }

 private:
  template <class T, class Check>
  T read(const std::string& key, T fallback, const std::string& expected, Check acceptable);

  const SettingValues& values_;
  std::string prefix_;
  SettingValues in_effect_;
  Problem problem_;
};

/// As TOML would write it.
std::string to_text(const SettingValue& value);

}  // namespace reckon
