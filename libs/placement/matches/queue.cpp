#include "placement/matches/queue.h"

namespace reckon {

bool Queue::is_name(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  return !text.empty() && text.size() <= 32 && std::ranges::all_of(text, is_plain);
}

Result<Queue> Queue::read(const std::string& name, const SettingValues& settings, const Model& world) {
  if (!is_name(name)) return Error{"queues." + name + " must be named with at most 32 letters, digits, - and _"};
  const std::string prefix = "queues." + name + ".";
  SettingsReader reader(settings, prefix);
  Queue queue{name, QueueRules::read(reader)};
  if (reader.problem()) return *reader.problem();
  queue.in_effect = reader.in_effect();

  const SettingValues fixed = {{"world.grid", std::array{1.0, 1.0}},
                               {"world.max_instances", 1.0},
                               {"world.zone_capacity", static_cast<double>(queue.rules.seats())}};
  SettingValues of_matches = fixed;
  for (const auto& [key, value] : settings) {
    if (!key.starts_with(prefix) || queue.in_effect.contains(key)) continue;
    const std::string inner = key.substr(prefix.size());
    if (fixed.contains(inner)) return Error{key + " cannot be set: a match is one zone, with a seat for each player"};
    if (!inner.starts_with("world.") && !inner.starts_with("game.")) return Error{key + " is not a known setting"};
    of_matches[inner] = queue.in_effect[key] = value;
  }
  of_matches.insert(world.settings().begin(), world.settings().end());
  const auto model = Model::create(world.definition(), of_matches);
  if (!model) return Error{prefix + model.error().message};
  queue.model = *model;
  return queue;
}

}  // namespace reckon
