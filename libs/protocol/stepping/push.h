#pragma once

#include "protocol/model/model.h"

namespace reckon {

inline constexpr size_t kMaxPushes = 64;

/// Something other than input that changed a player, after the step of one tick. Replays do it again at that tick.
struct Push {
  enum class Op : uint8_t { kSet, kAdd, kCommand };

  Tick tick;
  Op op{};
  /// The index of a field, or the id of a command.
  uint8_t target = 0;
  /// The bits of the value, or the command's argument.
  uint32_t word = 0;

  static Push of(Tick tick, Command command) {
    return {tick, Op::kCommand, static_cast<uint8_t>(command.id), static_cast<uint32_t>(command.argument)};
  }
};

/// Does nothing if that would make a field NaN or infinite.
inline void apply(const Push& push, const Model& model, State& player) {
  const State before = player;
  if (push.op == Push::Op::kCommand) {
    const Command command{CommandId{push.target}, static_cast<int32_t>(push.word)};
    if (model.game().state_allows(player, command)) model.game().act_on_state(player, command);
  } else {
    const FieldAccess& field = model.player().fields()[push.target];
    const auto sum = [&] { return std::bit_cast<float>(field.word(player)) + std::bit_cast<float>(push.word); };
    field.set_word(player, push.op == Push::Op::kAdd ? std::bit_cast<uint32_t>(sum()) : push.word);
  }
  if (model.player().first_spoiled(before, player) != nullptr) player = before;
}

}  // namespace reckon
