// The command line. This is the only file that includes CLI11.
#include <CLI/CLI.hpp>
#include <filesystem>

#include "cli/commands.h"
#include "common/failure.h"
#include "common/log.h"

namespace reckon {
namespace {

std::string variable_for(const std::string& flag) {
  std::string name = "RECKON";
  for (const char c : flag.substr(1)) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

/// Like "reckon admin kick".
std::string full_name(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name() : full_name(*app.get_parent()) + " " + app.get_name();
}

/// A studio's program has its game's name.
std::string program_name(int argc, char** argv) {
  const std::string name = argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "";
  return name.empty() ? "reckon" : name;
}

int run_command_line(int argc, char** argv) {
  const ServerGame game = server_game();
  CLI::App app("Reckon: authoritative game servers that hide lag.", program_name(argc, argv));
  app.set_version_flag("--version", "reckon " RECKON_VERSION);
  Subcommand::Shared shared;
  for (const auto add : kCommands) add({app, shared}, game);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    // A misspelt flag is the cause of a missing one, so it is named first.
    const std::vector<std::string> unknown = app.remaining(true);
    throw UsageError(unknown.empty() ? error.what() : "not expected: " + unknown.front());
  }
  const CLI::App* chosen = &app;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  if (chosen->get_subcommands({}).empty()) return shared.status;
  throw UsageError("name a subcommand; `" + full_name(*chosen) + " --help` lists them");
}

}  // namespace

Subcommand::Option Subcommand::Option::required() { return Option(option_->required()); }
Subcommand::Option Subcommand::Option::show_default() { return Option(option_->capture_default_str()); }
Subcommand::Option Subcommand::Option::list() { return Option(option_->delimiter(',')); }
Subcommand::Option Subcommand::Option::excludes(Option other) { return Option(option_->excludes(other.option_)); }
Subcommand::Option Subcommand::Option::range(int64_t least, int64_t most) {
  return Option(option_->check(CLI::Range(least, most).description("")));
}

Subcommand Subcommand::add(const std::string& name, const std::string& purpose, const std::string& example) {
  app_->require_subcommand(0, 1);
  CLI::App* child = app_->add_subcommand(name, purpose);
  child->footer("Example:\n  " + full_name(*child) + " " + example);
  // The flags of a group, like `admin --json`, may also follow the name of one of its commands.
  child->fallthrough(app_->get_parent() != nullptr);
  return {*child, *shared_};
}

template <class Value>
Subcommand::Option Subcommand::option(const std::string& flag, const std::string& type, Value& value,
                                      const std::string& help) {
  return Option(app_->add_option(flag, value, help)->type_name(type)->envname(variable_for(flag)));
}
using Text = const std::string&;
template Subcommand::Option Subcommand::option(Text, Text, std::string&, Text);
template Subcommand::Option Subcommand::option(Text, Text, std::vector<std::string>&, Text);
template Subcommand::Option Subcommand::option(Text, Text, int&, Text);
template Subcommand::Option Subcommand::option(Text, Text, uint64_t&, Text);
template Subcommand::Option Subcommand::option(Text, Text, double&, Text);

void Subcommand::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help)->envname(variable_for(name));
}

Subcommand::Option Subcommand::argument(const std::string& name, std::string& value, const std::string& help) {
  return Option(app_->add_option(name, value, help)->required());
}

Subcommand::Option Subcommand::argument(const std::string& name, std::vector<std::string>& values,
                                        const std::string& help) {
  return Option(app_->add_option(name, values, help));
}

void Subcommand::runs(const std::function<int()>& run) {
  app_->callback([shared = shared_, run] { shared->status = run(); });
}

}  // namespace reckon

int main(int argc, char** argv) {
  int status = 0;
  std::string complaint;
  try {
    status = reckon::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    status = dynamic_cast<const reckon::UsageError*>(&error) != nullptr ? 2 : 1;
    complaint = error.what();
  }
  reckon::log::finish();
  if (!complaint.empty()) std::fprintf(stderr, "%s: %s\n", reckon::program_name(argc, argv).c_str(), complaint.c_str());
  return status;
}
