#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace reckon {

/// A command whose every flag also has an environment variable: `--key-file` has RECKON_KEY_FILE. It stands between
/// the subcommands and CLI11, which is slow to compile.
class Subcommand {
 public:
  class Option {
   public:
    explicit Option(CLI::Option* option) : option_(option) {}
    Option required();
    Option show_default();
    Option range(int64_t least, int64_t most);
    /// Commas part the values.
    Option list();
    Option excludes(Option other);

   private:
    CLI::Option* option_;
  };

  /// What the commands of one command line share.
  struct Shared {
    int status = 0;
    std::vector<std::shared_ptr<void>> flags;
  };

  Subcommand(CLI::App& app, Shared& shared) : app_(&app), shared_(&shared) {}

  /// `example` is what follows its name.
  Subcommand add(const std::string& name, const std::string& purpose, const std::string& example);

  /// Somewhere to put the flags, which lasts as long as the command line.
  template <class Flags>
  Flags& keep() {
    return *static_cast<Flags*>(shared_->flags.emplace_back(std::make_shared<Flags>()).get());
  }

  /// For a string, a vector of strings, an int, a uint64_t or a double.
  template <class Value>
  Option option(const std::string& flag, const std::string& type, Value& value, const std::string& help);
  Option address(const std::string& flag, std::string& value, const std::string& help) {
    return option(flag, "ADDR", value, help).show_default();
  }
  void flag(const std::string& name, bool& value, const std::string& help);
  Option argument(const std::string& name, std::string& value, const std::string& help);
  Option argument(const std::string& name, std::vector<std::string>& values, const std::string& help);

  /// `run` returns the exit status.
  void runs(const std::function<int()>& run);

 private:
  CLI::App* app_;
  Shared* shared_;
};

}  // namespace reckon
