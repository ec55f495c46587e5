#include <fmt/format.h>

#include "cli/commands.h"
#include "common/config_file.h"
#include "common/failure.h"
#include "common/files.h"
#include "determinism/check.h"
#include "lab/rules_check.h"

namespace reckon {
namespace {

struct DeterminismFlags {
  std::string config;
  int ticks = 10'000;
  uint64_t seed = 1;
  std::string save;
  std::string against;
};

/// Stops a little past the limit, which compare_with_trace() then refuses.
std::vector<uint8_t> read_trace(const std::string& path) {
  constexpr size_t kChunkBytes = 1 << 20;
  const File file(std::fopen(path.c_str(), "rbe"));
  std::vector<uint8_t> bytes;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 && bytes.size() <= kMaxTraceBytes) {
    const size_t size = bytes.size();
    bytes.resize(size + kChunkBytes);
    bytes.resize(size + std::fread(bytes.data() + size, 1, kChunkBytes, file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) throw UsageError("cannot read " + path + ": " + last_system_error());
  return bytes;
}

int check_against_trace(const ServerGame& game, const std::string& path) {
  const Result<Verdict> verdict = compare_with_trace(game.definition, read_trace(path));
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
                                   "--config reckon.toml --save linux.trace");
  auto& flags = command.keep<DeterminismFlags>();
  const auto against = command.option("--against", "FILE", flags.against, "Compare with the trace of another build");
  command.option("--config", "FILE", flags.config, "Settings (TOML)").excludes(against);
  command.option("--ticks", "N", flags.ticks, "How many to play")
      .range(1, kMaxRehearsalTicks)
      .show_default()
      .excludes(against);
  command.option("--seed", "N", flags.seed, "Chooses the inputs").show_default().excludes(against);
  command.option("--save", "FILE", flags.save, "Write a trace, for another build or a client library to compare with")
      .excludes(against);
  command.runs(
      [&] { return flags.against.empty() ? check_this_build(game, flags) : check_against_trace(game, flags.against); });
}

}  // namespace reckon
