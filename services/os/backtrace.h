#pragma once

#include <array>
#include <string>

namespace reckon {

class Backtrace {
 public:
  /// Call it once before any signal can come, since the first use loads a library.
  static void prepare();

  /// Safe in a signal handler.
  void capture();
  /// A line for each frame after the first `skipped`: its function, and a file and an offset for `addr2line`.
  [[nodiscard]] std::string to_text(int skipped) const;

 private:
  std::array<void*, 48> frames_{};
  int count_ = 0;
};

}  // namespace reckon
