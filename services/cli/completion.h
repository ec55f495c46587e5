#pragma once

#include <string>
#include <vector>

namespace reckon {

/// What a shell needs to know of a command. Types are as Subcommand::option() takes them.
struct CommandOutline {
  struct Flag {
    std::string name;
    /// Empty if it takes no value.
    std::string type;
    std::string purpose;
  };

  std::string name;
  std::string purpose;
  /// With those of the groups that it is in.
  std::vector<Flag> flags;
  /// Empty if it takes no argument.
  std::string argument_type;
  std::vector<CommandOutline> commands;
};

/// `shell` is bash, zsh or fish. Or a UsageError.
std::string completion_script(const std::string& shell, const CommandOutline& program);

}  // namespace reckon
