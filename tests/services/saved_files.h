// For the tests of files that people write: each way in which an editor may save one.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "config/config_file.h"
#include "support/programs/process.h"
#include "support/test_game.h"

namespace reckon::testing {

inline std::string with_crlf(std::string_view text) {
  std::string out;
  for (const char c : text) out += c == '\n' ? "\r\n" : std::string(1, c);
  return out;
}

/// As PowerShell's `>` writes it.
inline std::string as_utf16(std::string_view ascii) {
  std::string out = "\xFF\xFE";
  for (const char c : with_crlf(ascii)) (out += c) += '\0';
  return out;
}

inline std::vector<std::string> as_people_save_it(const std::string& text) {
  std::string with_cr = text;
  std::ranges::replace(with_cr, '\n', '\r');
  return {with_cr,         text,           text.substr(0, text.size() - 1), "\xEF\xBB\xBF" + text,
          with_crlf(text), as_utf16(text), "\n# note\n" + text + "\n\n"};
}

class Files : public ::testing::Test {
 protected:
  std::shared_ptr<const Model> load(std::string_view text) {
    return ConfigFile::load(scratch_.write("reckon.toml", text)).model(test_game().definition);
  }
  Scratch scratch_;
};

}  // namespace reckon::testing
