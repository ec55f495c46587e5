#include "common/config_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "common/failure.h"
#include "common/files.h"
#include "lab/units.h"

namespace reckon {
namespace {

std::optional<SettingValue> to_value(const toml::node& node) {
  if (node.is_boolean()) return *node.value<bool>();
  if (node.is_string()) return *node.value<std::string>();
  const auto number = [](const toml::node& each) {
    return each.is_integer() ? static_cast<double>(*each.value<int64_t>()) : *each.value<double>();
  };
  if (node.is_number()) return number(node);
  const toml::array* pair = node.as_array();
  if (pair == nullptr || pair->size() != 2 || !(*pair)[0].is_number() || !(*pair)[1].is_number()) return std::nullopt;
  return std::array{number((*pair)[0]), number((*pair)[1])};
}

std::string printable(std::string_view key) {
  const std::string quoted = quote(key);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

ConfigFile ConfigFile::load(const std::string& path) {
  ConfigFile config;
  if (path.empty()) return config;
  const auto at = [&](const toml::source_region& where) { return fmt::format("{}: line {}", path, where.begin.line); };
  toml::table root;
  try {
    root = toml::parse(read_text_or_throw(path, kMaxSettingsFileBytes));
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}: {}", at(error.source()), error.description()));
  }

  std::vector<std::pair<std::string, const toml::table*>> tables = {{"", &root}};
  while (!tables.empty()) {
    const auto [prefix, table] = tables.back();
    tables.pop_back();
    for (const auto& [name, node] : *table) {
      const std::string key = prefix + printable(name.str());
      if (node.is_table()) {
        if (prefix == "queues.") config.queue_names_.insert(printable(name.str()));
        if (prefix == "queues.") config.sources_[key] = at(node.source());
        tables.emplace_back(key + ".", node.as_table());
        continue;
      }
      const std::optional<SettingValue> value = to_value(node);
      if (!value) {
        throw UsageError(fmt::format("{}: {} must be a number, text, true or false, or two numbers in brackets",
                                     at(node.source()), key));
      }
      config.values_[key] = *value;
      config.sources_[key] = at(node.source());
    }
  }
  return config;
}

void ConfigFile::set(const std::string& key, std::string_view value, const std::string& source) {
  std::optional<SettingValue> parsed;
  try {
    parsed = to_value(*toml::parse(fmt::format("value = {}", value)).get("value"));
  } catch (const toml::parse_error&) {
    parsed.reset();
  }
  values_[printable(key)] = parsed.value_or(std::string(value));
  sources_[printable(key)] = source;
}

std::shared_ptr<const Model> ConfigFile::model(const GameDefinition& game) const {
  // Clients are sent a model's settings, and the queues are none of their business.
  SettingValues of_world = values_;
  std::erase_if(of_world, [&](const auto& setting) {
    return std::ranges::any_of(
        queue_names_, [&](const std::string& name) { return setting.first.starts_with("queues." + name + "."); });
  });
  const auto model = Model::create(game, of_world);
  if (!model) reject(model.error());
  return *model;
}

Queues ConfigFile::queues(const Model& world) const {
  if (queue_names_.size() > Queue::kMaxQueues) throw UsageError("queues: there are more than 64");
  Queues queues;
  for (const std::string& name : queue_names_.empty() ? std::set<std::string>{"default"} : queue_names_) {
    const Result<Queue> queue = Queue::read(name, values_, world);
    if (!queue) reject(queue.error());
    queues.emplace(name, *queue);
  }
  return queues;
}

void ConfigFile::reject(const Error& error) const {
  const std::string& message = error.message;
  for (const auto& [key, source] : sources_) {
    if (message.starts_with(key + " ")) throw UsageError(fmt::format("{}: {}", source, message));
  }
  throw UsageError(message);
}

std::string to_toml(const SettingValues& values) {
  std::map<std::string, std::string> tables;
  for (const auto& [key, value] : values) {
    const size_t dot = key.rfind('.');
    tables[key.substr(0, dot)] += fmt::format("{} = {}\n", key.substr(dot + 1), to_text(value));
  }
  std::string text;
  for (const auto& [name, lines] : tables) text += fmt::format("{}[{}]\n{}", text.empty() ? "" : "\n", name, lines);
  return text;
}

}  // namespace reckon
