// Turns flags into values. Whatever is wrong throws a UsageError that names the flag or the file.
#pragma once

#include "cli/commands.h"
#include "lab/behaviours.h"
#include "lab/link_config.h"
#include "transport/address.h"

namespace reckon {

Address address_flag(const std::string& flag, std::string_view text);
Duration duration_flag(const std::string& flag, const std::string& text);
/// One that must be longer than zero.
Duration length_flag(const std::string& flag, const std::string& text);
LinkConfig link_flag(const std::string& text);
Casting casting_for(const ServerGame& game, const BotFlags& flags);

}  // namespace reckon
