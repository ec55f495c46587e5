#include "lab/figures/byte_breakdown.h"

#include <algorithm>
#include <map>
#include <utility>

namespace reckon {
namespace {

double bytes_per_s(const RunResult& result, uint64_t bits) { return result.per_bot_second(bits) / 8; }

/// The largest first, and equals by id.
std::pair<double, uint32_t> rank_of(const ByteBreakdown::Row& row) { return {-row.bytes_per_s, row.id}; }

/// Rows by id, as they are gathered.
class ByteRows {
 public:
  void name(uint32_t id, const std::string& name) { rows_[id].name = name; }
  void add(uint32_t id, double bytes_per_s) { rows_[id].bytes_per_s += bytes_per_s; }

  [[nodiscard]] std::vector<ByteBreakdown::Row> largest_first() const {
    std::vector<ByteBreakdown::Row> rows;
    rows.reserve(rows_.size());
    for (const auto& [id, row] : rows_)
      rows.push_back({id, row.name.empty() ? std::to_string(id) : row.name, row.bytes_per_s});
    std::ranges::sort(rows, {}, rank_of);
    return rows;
  }

 private:
  std::map<uint32_t, ByteBreakdown::Row> rows_;
};

std::vector<ByteBreakdown::Row> named_rows(const auto& declared, const auto& bits_by_id, const RunResult& result) {
  ByteRows rows;
  for (const auto& each : declared) rows.name(static_cast<uint32_t>(each.id), each.name);
  for (const auto& [id, bits] : bits_by_id) rows.add(static_cast<uint32_t>(id), bytes_per_s(result, bits));
  return rows.largest_first();
}

/// Of the member that a first component belongs to: "rotation" for "rotation.x".
std::string member_name(const Field& first) {
  const bool has_suffix = first.form == Field::Form::kRotation || first.form == Field::Form::kAngularVelocity;
  return has_suffix ? first.name.substr(0, first.name.rfind('.')) : first.name;
}

ByteBreakdown::KindRow kind_row(const Layout& layout, const BitsDown::OfKind& bits, const RunResult& result) {
  const Kind& kind = layout.kind();
  ByteRows fields;
  for_each_field(layout.visible_to(Standing::kOwner), [&](size_t index) {
    const Field& field = kind.fields[index];
    if (field.component == 0) fields.name(field.id, member_name(field));
    fields.add(field.id, bytes_per_s(result, bits.fields[index]));
  });
  const auto id = static_cast<uint32_t>(kind.id);
  ByteBreakdown::KindRow row{{id, kind.name.empty() ? std::to_string(id) : kind.name},
                             bytes_per_s(result, bits.motion),
                             bytes_per_s(result, bits.framing),
                             fields.largest_first()};
  row.bytes_per_s = row.motion + row.framing + sum_of(row.fields);
  return row;
}

}  // namespace

ByteBreakdown break_down(const Model& model, const RunResult& result) {
  const BitsDown& bits = result.measured.bits_down;
  ByteBreakdown bytes;
  for (uint8_t number = 0; number < kMaxKinds; ++number) {
    const KindId id{number};
    if (!model.has_kind(id)) continue;
    const auto sent = bits.kinds.find(id);
    bytes.kinds.push_back(
        kind_row(model.layout(id), sent != bits.kinds.end() ? sent->second : BitsDown::OfKind{}, result));
  }
  std::ranges::sort(bytes.kinds, {}, rank_of);
  bytes.parts = named_rows(model.parts(), bits.parts, result);
  bytes.messages = named_rows(model.messages(), bits.messages, result);
  bytes.effects = named_rows(model.messages(), bits.effects, result);
  bytes.own_state = bytes_per_s(result, bits.own_state);
  bytes.total = result.per_bot_second(result.measured.down_bytes);
  bytes.remainder = bytes.total - sum_of(bytes.kinds) - sum_of(bytes.parts) - sum_of(bytes.messages) -
                    sum_of(bytes.effects) - bytes.own_state;
  return bytes;
}

}  // namespace reckon
