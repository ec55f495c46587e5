#include "cli/flags.h"

#include "common/failure.h"
#include "common/files.h"
#include "common/net_address.h"
#include "lab/units.h"

namespace reckon {

Address address_flag(const std::string& flag, std::string_view text) {
  return value_or_throw(resolve_address(text), flag);
}

Duration duration_flag(const std::string& flag, const std::string& text) {
  return value_or_throw(parse_duration(text), flag);
}

Duration length_flag(const std::string& flag, const std::string& text) {
  const Duration length = duration_flag(flag, text);
  if (length <= Duration::zero()) throw UsageError(flag + ": it must be longer than zero");
  return length;
}

LinkConfig link_flag(const std::string& text) {
  return value_or_throw(
      LinkConfig::parse(text, [](const std::string& path) { return read_text_file(path, kMaxTableFileBytes); }),
      "--link");
}

Casting casting_for(const ServerGame& game, const BotFlags& flags) {
  if (flags.tracks.empty()) return value_or_throw(Casting::named(game, flags.behaviours), "--behaviour");
  return Casting::following(
      value_or_throw(parse_tracks(read_text_or_throw(flags.tracks, kMaxTableFileBytes)), flags.tracks));
}

}  // namespace reckon
