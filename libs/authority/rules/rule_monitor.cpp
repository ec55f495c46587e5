#include "authority/rules/rule_monitor.h"

#include <exception>

#include "authority/world/entities.h"

namespace reckon {

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

std::optional<PlayerInfo> player_of(const HookCall& call) {
  if (call.newcomer != nullptr) return *call.newcomer;
  if (call.entity == nullptr) return std::nullopt;
  const Avatar& avatar = *call.entity->avatar;
  return PlayerInfo{avatar.player, avatar.name, call.entity->team_or_zero()};
}

}  // namespace reckon
