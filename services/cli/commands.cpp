#include "cli/commands.h"

namespace reckon {

const std::vector<void (*)(Subcommand, const ServerGame&)> kCommands = {
    add_up_command,     add_file_commands, add_matchmaker_command, add_zone_command,       add_swarm_command,
    add_worker_command, add_admin_command, add_lab_command,        add_determinism_command};

}  // namespace reckon
