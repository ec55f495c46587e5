#include "determinism/step_hashes.h"

#include "determinism/rehearsal.h"
#include "wire/hash.h"

namespace reckon {
namespace {

constexpr uint64_t kRuns = 96;
constexpr int kTicksPerRun = 24;

/// Each plain field is 0 or 1, as near as its range allows: in the first runs all alike, and then each by its id. A
/// larger value might be an index past the end of a table, or be inside the range of only one of two builds.
State starting_state(const Layout& layout, uint64_t run) {
  State state;
  for (size_t index = 0; index < layout.fields().size(); ++index) {
    const FieldAccess& field = layout.fields()[index];
    const Field& declared = layout.kind().fields[index];
    if (field.role != Field::Role::kPlain) continue;
    const uint64_t choice = run < kRuns / 2 ? run / 2 : Random(run << 32 | declared.id).next() >> 32;
    const auto value = static_cast<double>(choice % 2);
    // A range may be widened without a new version, so one that is too narrow for the value gives zero, not its end.
    const double fitting = value >= declared.range.min && value <= declared.range.max
                               ? value
                               : std::clamp(0.0, declared.range.min, declared.range.max);
    field.set_word(state, field.type == Field::Type::kFloat ? std::bit_cast<uint32_t>(static_cast<float>(fitting))
                                                            : static_cast<uint32_t>(round_to_integer(fitting)));
  }
  return state;
}

void play(const Model& model, uint64_t run, std::vector<Hash>& hashes) {
  const Layout& layout = model.player();
  Random random(run);
  Cue cue{kFirstRehearsalTick + static_cast<int64_t>(run) * 1000, starting_state(layout, run),
          starting_state(model.shared(), run)};
  layout.set_position(cue.player, random.point_in(model.config().world.bounds()));
  InputCodes codes{};
  std::vector<Reading> readings;
  for (int tick = 0; tick < kTicksPerRun; ++tick, ++cue.tick) {
    for (size_t index = 0; const FieldAccess& field : model.input().fields()) {
      if (tick % 8 == 0) codes[index] = random.below(uint64_t{field.quantiser.largest()} + 1);
      ++index;
    }
    cue.input = from_codes(model.input(), codes);
    const auto command = static_cast<CommandId>(run * kTicksPerRun + tick);
    cue.command = model.command(command) != nullptr ? std::optional(Command{command}) : std::nullopt;
    const State after = perform(model, cue, readings);
    for (size_t index = 0; index < hashes.size(); ++index) {
      const uint32_t word = layout.fields()[index].word(after);
      if (word != layout.fields()[index].word(cue.player))
        hashes[index].add(static_cast<uint64_t>(cue.tick.count) << 32 | word);
    }
    cue.player = after;
  }
}

}  // namespace

std::vector<FieldHash> hash_steps(const Model& model) {
  const Layout& layout = model.player();
  std::vector<Hash> hashes(layout.fields().size());
  for (uint64_t run = 0; run < kRuns; ++run) play(model, run, hashes);
  std::vector<FieldHash> all;
  all.reserve(hashes.size());
  for (size_t index = 0; index < hashes.size(); ++index)
    all.push_back({&layout.kind().fields[index], static_cast<uint32_t>(hashes[index].value())});
  return all;
}

}  // namespace reckon
