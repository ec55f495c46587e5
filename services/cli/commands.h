// Each subcommand adds itself, with its flags, to the command line.
#pragma once

#include "cli/subcommand.h"
#include "reckon/server.h"

namespace reckon {

void add_up_command(Subcommand program, const ServerGame& game);
/// keygen, credential, check-config and replay.
void add_file_commands(Subcommand program, const ServerGame& game);
void add_matchmaker_command(Subcommand program, const ServerGame& game);
void add_zone_command(Subcommand program, const ServerGame& game);
void add_swarm_command(Subcommand program, const ServerGame& game);
void add_worker_command(Subcommand program, const ServerGame& game);
void add_admin_command(Subcommand program, const ServerGame& game);
void add_lab_command(Subcommand program, const ServerGame& game);
void add_determinism_command(Subcommand program, const ServerGame& game);

/// In the order of `--help`.
extern const std::vector<void (*)(Subcommand, const ServerGame&)> kCommands;

}  // namespace reckon
