// What follows the channel's header in a client's packet: every input that the zone has not yet confirmed.
//
//   wants exact state (1) | count (number) [ newest tick (16) | inputs, oldest first ]
//   input:  changed (1) [ for each field, its difference from the input before (number) ]
#pragma once

#include "protocol/model/layout.h"

namespace reckon {

inline constexpr size_t kMaxInputsPerPacket = 640;

/// An input as it travels. Both sides step with what these codes stand for, so both step with the same bits.
using InputCodes = std::array<uint32_t, kMaxInputFields>;

InputCodes to_codes(const Layout& layout, const Input& input);
Input from_codes(const Layout& layout, const InputCodes& codes);
Input neutral_input(const Layout& layout);

struct InputBatch {
  /// The client's prediction did not match a checksum.
  bool wants_state = false;
  Tick first;
  std::vector<InputCodes> inputs;

  [[nodiscard]] Tick last() const { return first + (std::ssize(inputs) - 1); }
};

/// `inputs` end at `newest`. If they do not all fit, the oldest are left out.
void write_inputs(BitWriter& bits, const Layout& layout, bool wants_state, Tick newest,
                  std::span<const InputCodes> inputs);
/// Fills `batch`, whose storage is used again from packet to packet.
[[nodiscard]] bool read_inputs(BitReader& bits, const Layout& layout, Tick reference, InputBatch& batch);

}  // namespace reckon
