#include <fmt/format.h>

#include "cli/flags.h"
#include "config/config_file.h"
#include "determinism/check.h"
#include "lab/rules_check.h"
#include "os/failure.h"
#include "os/files.h"

namespace reckon {
namespace {

struct DeterminismFlags {
  std::string config;
  int ticks = 10'000;
  uint64_t seed = 1;
  std::string save;
  std::string against;
};

int check_against_trace(const ServerGame& game, const std::string& path) {
  const std::string trace = value_or_throw(read_binary_file(path, kMaxTraceBytes));
  const Result<Verdict> verdict =
      compare_with_trace(game.definition, {reinterpret_cast<const uint8_t*>(trace.data()), trace.size()});
  if (!verdict) throw UsageError(path + ": " + verdict.error().message);
  if (verdict->difference) throw Failure(verdict->difference->message);
  fmt::print("{} ticks match the trace, with state hash {:016x}.\n", verdict->ticks, verdict->state_hash);
  return 0;
}

int check_this_build(const ServerGame& game, const DeterminismFlags& flags) {
  const auto model = ConfigFile::load(flags.config).model(game.definition);
  std::optional<OutputFile> output;
  if (!flags.save.empty()) output.emplace(flags.save);
  std::vector<uint8_t> trace;
  const Verdict verdict = check_determinism(*model, flags.seed, flags.ticks, trace);
  if (verdict.difference) throw Failure(verdict.difference->message);
  if (const Problem problem = check_rules(game, *model, flags.seed, flags.ticks)) throw Failure(problem->message);
  if (output) {
    output->write({reinterpret_cast<const char*>(trace.data()), trace.size()});
    output->commit();
  }
  fmt::print("{} ticks repeat exactly, with state hash {:016x}.\n", verdict.ticks, verdict.state_hash);
  return 0;
}

}  // namespace

void add_determinism_command(Subcommand program, const ServerGame& game) {
  Subcommand command = program.add("check-determinism", "Check that the game gives the same bits every time",
                                   "--config reckon.toml --save linux.trace\n--against linux.trace");
  auto& flags = command.keep<DeterminismFlags>();
  const auto against = command.option("--against", "FILE", flags.against, "Compare with the trace of another build");
  command.option("--config", "FILE", flags.config, "Settings (TOML)").excludes(against);
  command.integer("--ticks", flags.ticks, {1, kMaxRehearsalTicks}, "How many to play").show_default().excludes(against);
  command.integer("--seed", flags.seed, kSeeds, "Chooses the inputs").show_default().excludes(against);
  command.option("--save", "FILE", flags.save, "Write a trace, for another build or a client library to compare with")
      .excludes(against);
  command.runs(
      [&] { return flags.against.empty() ? check_this_build(game, flags) : check_against_trace(game, flags.against); });
}

}  // namespace reckon
