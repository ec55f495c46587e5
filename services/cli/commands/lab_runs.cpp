#include "cli/commands/lab_runs.h"

#include "cli/flags.h"
#include "os/failure.h"
#include "text/text.h"

namespace reckon {
namespace {

constexpr size_t kMaxRuns = 200;
constexpr std::string_view kLinkPrefix = "link.";

std::pair<std::string, std::string> key_and_value(const std::string& flag, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError(flag + ": " + quote(text) + " is not KEY=VALUE");
  return {std::string(trimmed(text.substr(0, equals))), std::string(trimmed(text.substr(equals + 1)))};
}

/// Commas inside brackets belong to a value.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  bool bracketed = false;
  for (const char c : text) {
    bracketed = c == '[' || (bracketed && c != ']');
    c == ',' && !bracketed ? values.emplace_back() : values.back() += c;
  }
  return values;
}

/// When policies are compared, one policy's own setting is not swept for the others.
bool concerns(const std::string& key, const std::string& policy) {
  if (key == "send.rate_hz") return policy == "fixed";
  if (key == "send.k") return policy == "paper";
  if (key == "send.position_tolerance_m" || key == "send.aim_tolerance_deg") return policy == "bounded";
  return true;
}

std::string link_with(const std::string& link, const std::string& key, const std::string& value) {
  std::string changed = key + "=" + value;
  for (const std::string_view part : split(link, ',')) {
    if (trimmed(part.substr(0, part.find('='))) != key) (changed += ',') += part;
  }
  return changed;
}

std::string policy_of(const Model& model) { return std::get<std::string>(model.settings().at("send.policy")); }

void check_count(const std::vector<LabRun>& runs) {
  if (runs.size() > kMaxRuns) throw UsageError("--compare and --sweep ask for more than 200 runs");
}

void add_sweep(std::vector<LabRun>& runs, const ServerGame& game, const ConfigFile& base, const LabFlags& flags,
               const std::string& sweep) {
  const auto [key, values] = key_and_value("--sweep", sweep);
  const std::string policy = policy_of(*base.model(game.definition));
  if (!flags.compare.empty() && !concerns(key, policy)) return;
  for (const std::string& value : split_values(values)) {
    ConfigFile config = base;
    std::string link = flags.bots.link;
    if (key.starts_with(kLinkPrefix)) {
      link = link_with(link, key.substr(kLinkPrefix.size()), value);
    } else {
      config.set(key, trimmed(value), "--sweep");
    }
    const std::shared_ptr<const Model> model = config.model(game.definition);
    runs.push_back(
        {policy_of(*model), key.substr(key.rfind('.') + 1).append("=").append(value), model, link_flag(link)});
    check_count(runs);
  }
}

}  // namespace

std::vector<LabRun> plan_runs(const ServerGame& game, const LabFlags& flags) {
  ConfigFile config = ConfigFile::load(flags.config);
  for (const std::string& change : flags.set) {
    const auto [key, value] = key_and_value("--set", change);
    config.set(key, value, "--set");
  }
  std::vector<LabRun> runs;
  for (size_t i = 0; i < std::max<size_t>(flags.compare.size(), 1); ++i) {
    if (!flags.compare.empty()) config.set("send.policy", flags.compare[i], "--compare");
    const size_t before = runs.size();
    for (const std::string& sweep : flags.sweeps) add_sweep(runs, game, config, flags, sweep);
    const std::shared_ptr<const Model> model = config.model(game.definition);
    if (runs.size() == before) runs.push_back({policy_of(*model), "", model, link_flag(flags.bots.link)});
    check_count(runs);
  }
  return runs;
}

LabRun paper_baseline(const ServerGame& game, const LabRun& run) {
  SettingValues settings = run.model->settings();
  settings["send.policy"] = std::string("fixed");
  settings["send.rate_hz"] = RunResult::kBaselineHz;
  settings["send.presume"] = false;
  return {"fixed", "presume=false", *Model::create(game.definition, settings), run.link};
}

}  // namespace reckon
