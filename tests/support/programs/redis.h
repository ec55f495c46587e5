#pragma once

#include <optional>

#include "support/programs/process.h"

namespace reckon::testing {

/// A real redis-server on a free loopback port, with a password and no files.
class Redis {
 public:
  Redis();

  /// Empty, on the same port.
  void start();
  void kill() { process_.reset(); }
  /// What redis-cli prints.
  [[nodiscard]] std::string ask(const std::vector<std::string>& command) const;
  /// Runs the commands in a file, one to a line.
  void load(const std::string& path) const;
  [[nodiscard]] std::string url() const { return "redis://:open%20sesame@127.0.0.1:" + port_; }

 private:
  std::string port_;
  std::optional<Process> process_;
};

}  // namespace reckon::testing
