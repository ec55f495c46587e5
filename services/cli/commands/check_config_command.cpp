#include <fmt/format.h>

#include "cli/commands.h"
#include "config/config_file.h"

namespace reckon {
namespace {

int run_check_config(const ServerGame& game, const std::string& path) {
  const ConfigFile config = ConfigFile::load(path);
  const std::shared_ptr<const Model> model = config.model(game.definition);
  SettingValues settings = model->settings();
  for (const auto& [name, queue] : config.queues(*model))
    settings.insert(queue.in_effect.begin(), queue.in_effect.end());
  fmt::print("{}", to_toml(settings));
  return 0;
}

}  // namespace

void add_check_config_command(Subcommand program, const ServerGame& game) {
  Subcommand command = program.add("check-config", "Check a settings file, and print the settings in effect",
                                   "reckon.toml\n/dev/null > defaults.toml");
  auto& path = command.keep<std::string>();
  command.argument("file", path, "Settings (TOML)", "FILE");
  command.runs([&] { return run_check_config(game, path); });
}

}  // namespace reckon
