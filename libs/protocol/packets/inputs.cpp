#include "protocol/packets/inputs.h"

#include "wire/sequence.h"

namespace reckon {
namespace {

/// Wide fields change by more at a time.
unsigned order_for(const FieldAccess& field) { return field.quantiser.bits() / 3; }

void write_batch(BitWriter& bits, const Layout& layout, Tick newest, std::span<const InputCodes> inputs) {
  bits.write_number(inputs.size(), 2);
  if (inputs.empty()) return;
  bits.write(low_bits(newest.count, 16), 16);
  const InputCodes neutral = to_codes(layout, neutral_input(layout));
  const InputCodes* before = &neutral;
  for (const InputCodes& input : inputs) {
    const bool changed = input != *before;
    bits.write_flag(changed);
    for (size_t i = 0; changed && i < layout.fields().size(); ++i) {
      bits.write_number(zigzag(int64_t{input[i]} - (*before)[i]), order_for(layout.fields()[i]));
    }
    before = &input;
  }
}

}  // namespace

InputCodes to_codes(const Layout& layout, const Input& input) {
  Input wrapped = input;
  const Aim aim = layout.aim(input);
  layout.set_aim(wrapped, {wrap_degrees(aim.yaw), aim.pitch});
  InputCodes codes{};
  for (size_t i = 0; i < layout.fields().size(); ++i) codes[i] = layout.fields()[i].code(wrapped);
  return codes;
}

Input from_codes(const Layout& layout, const InputCodes& codes) {
  Input input;
  for (size_t i = 0; i < layout.fields().size(); ++i) layout.fields()[i].set_code(input, codes[i]);
  return input;
}

Input neutral_input(const Layout& layout) { return layout.kind().initial.as<Input>(); }

void write_inputs(BitWriter& bits, const Layout& layout, bool wants_state, Tick newest,
                  std::span<const InputCodes> inputs) {
  bits.write_flag(wants_state);
  for (size_t count = std::min(inputs.size(), kMaxInputsPerPacket);; count = count * 3 / 4) {
    BitWriter attempt = bits;
    write_batch(attempt, layout, newest, inputs.last(count));
    if (attempt.ok() || count == 0) {
      bits = attempt;
      return;
    }
  }
}

bool read_inputs(BitReader& bits, const Layout& layout, Tick reference, InputBatch& batch) {
  batch.inputs.clear();
  batch.wants_state = bits.read_flag();
  const size_t count = bits.read_number(2);
  if (count == 0 || count > kMaxInputsPerPacket) return count == 0 && bits.ok();
  batch.first = Tick{widen(bits.read(16), reference.count)} - static_cast<int64_t>(count - 1);
  InputCodes input = to_codes(layout, neutral_input(layout));
  while (batch.inputs.size() < count && bits.ok()) {
    const bool changed = bits.read_flag();
    for (size_t i = 0; changed && i < layout.fields().size(); ++i) {
      const int64_t code = input[i] + unzigzag(bits.read_number(order_for(layout.fields()[i])));
      if (code < 0 || code > layout.fields()[i].quantiser.largest()) bits.fail();
      input[i] = static_cast<uint32_t>(code);
    }
    batch.inputs.push_back(input);
  }
  return bits.ok();
}

}  // namespace reckon
