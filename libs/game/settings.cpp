#include "reckon/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace reckon {
namespace {

std::string number_text(double value) {
  std::array<char, 32> text{};
  const auto format =
      std::abs(value) < 1e15 && value == std::floor(value) ? std::chars_format::fixed : std::chars_format::general;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format).ptr};
}

std::string quoted(const std::string& text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  }
  return out + '"';
}

std::string range_text(double min, double max) { return " from " + number_text(min) + " to " + number_text(max); }

}  // namespace

std::string to_text(const SettingValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return number_text(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return quoted(*text);
  const auto& pair = *std::get_if<std::array<double, 2>>(&value);
  return std::string("[").append(number_text(pair[0])) + ", " + number_text(pair[1]) + "]";
}

template <class T, class Check>
T SettingsReader::read(const std::string& key, T fallback, const std::string& expected, Check acceptable) {
  if (const auto given = values_.find(prefix_ + key); given != values_.end()) {
    const T* value = std::get_if<T>(&given->second);
    if (value != nullptr && acceptable(*value)) {
      fallback = *value;
    } else {
      reject(key, "must be " + expected + ", not " + to_text(given->second));
    }
  }
  in_effect_[prefix_ + key] = fallback;
  return fallback;
}

bool SettingsReader::flag(const std::string& key, bool fallback) {
  return read(key, fallback, "true or false", [](bool) { return true; });
}

double SettingsReader::number(const std::string& key, double fallback, double min, double max) {
  return read(key, fallback, "a number" + range_text(min, max), [&](double n) { return n >= min && n <= max; });
}

int SettingsReader::integer(const std::string& key, int fallback, int min, int max) {
  return static_cast<int>(read<double>(key, fallback, "a whole number" + range_text(min, max),
                                       [&](double n) { return n >= min && n <= max && n == std::floor(n); }));
}

std::array<double, 2> SettingsReader::pair(const std::string& key, std::array<double, 2> fallback, double min,
                                           double max) {
  return read(key, fallback, "two numbers in brackets, each" + range_text(min, max), [&](const auto& both) {
    return std::ranges::all_of(both, [&](double n) { return n >= min && n <= max; });
  });
}

std::string SettingsReader::choice(const std::string& key, const std::vector<std::string>& options) {
  if (options.empty()) {
    reject(key, "is a choice that the game gives no options for");
    return {};
  }
  std::string listed;
  for (const std::string& option : options) listed += (listed.empty() ? "one of " : ", ") + quoted(option);
  return read(key, options.front(), listed,
              [&](const std::string& text) { return std::ranges::find(options, text) != options.end(); });
}

void SettingsReader::reject(const std::string& key, const std::string& reason) {
  if (!problem_) problem_ = Error{prefix_ + key + " " + reason};
}

}  // namespace reckon
