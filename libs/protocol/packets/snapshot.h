// What follows the channel's header in a zone's packet.
//
//   has snapshot (1) [ header | records, in slot order | end | effects ]
//   header:  tick (16) | ms late | lagging (1) | ticks unconfirmed | has checksum (1) [ (16) ]
//            | has own state (1) [ teleports (2) | exact fields | pushes ] | origin x, y
//   record:  0 | slot gap | motion
//            1 | type (2) | slot gap | enter:   id (32) | kind | status | motion | fields
//                                      fields:  status | motion | fields
//                                      leave
//   motion:  coarse (1) | aged (1) [ age - 1 (5) ] | segment
//   fields:  owner (1) | for each field that the viewer may see: present (1) [ code ]
//   effect:  1 | type | ticks ago | length | padding | bytes
#pragma once

#include "protocol/stepping/push.h"

namespace reckon {

inline constexpr size_t kMaxSlots = 4096;
inline constexpr unsigned kTeleportBits = 2;
inline constexpr unsigned kSlotGapOrder = 1;

enum class RecordType : uint8_t { kEnter, kFields, kLeave, kEnd, kMotion };

/// What every entity has, besides its declared fields.
struct EntityStatus {
  static constexpr unsigned kBits = 1 + kTeleportBits;

  bool lagging = false;
  /// Wraps. A change means: do not draw the way from there to here.
  uint8_t teleports = 0;

  bool operator==(const EntityStatus&) const = default;
  void write(BitWriter& bits) const { bits.write(low_bits(teleports, kTeleportBits) << 1 | (lagging ? 1 : 0), kBits); }
  static EntityStatus read(BitReader& bits) {
    return {bits.read_flag(), static_cast<uint8_t>(bits.read(kTeleportBits))};
  }
};

struct SnapshotHeader {
  Tick tick;
  /// How long after the tick's own time it left.
  Duration late{};
  bool lagging = false;
  /// The viewer's path is final up to here.
  Tick confirmed;
  /// Of the viewer's state at `confirmed`.
  std::optional<uint16_t> checksum;
};

/// The viewer's exact state at the confirmed tick, and what was done to it since.
struct OwnState {
  uint8_t teleports = 0;
  State state;
  std::vector<Push> pushes;
};

void write_header(BitWriter& bits, const SnapshotHeader& header);
SnapshotHeader read_header(BitReader& bits, Tick reference);

/// Commands among the pushes are left out: the client knows its own.
void write_own_state(BitWriter& bits, const Model& model, Tick tick, uint8_t teleports, const State& state,
                     std::span<const Push> pushes);
void read_own_state(BitReader& bits, const Model& model, Tick tick, OwnState& own);

/// Returns the point as the reader will have it.
Vec3 write_origin(BitWriter& bits, const Model& model, Vec3 viewer);
Vec3 read_origin(BitReader& bits, const Model& model);

[[gnu::always_inline]] inline void write_record_start(BitWriter& bits, RecordType type, uint32_t slot_gap) {
  type == RecordType::kMotion ? bits.write(0, 1) : bits.write(static_cast<uint64_t>(type) << 1 | 1, 3);
  bits.write_number(slot_gap, kSlotGapOrder);
}

inline void write_records_end(BitWriter& bits) { bits.write(static_cast<uint64_t>(RecordType::kEnd) << 1 | 1, 3); }

inline RecordType read_record_type(BitReader& bits) {
  if (!bits.read_flag()) return bits.ok() ? RecordType::kMotion : RecordType::kEnd;
  return static_cast<RecordType>(bits.read(2));
}

/// A segment with its stream and its age in front: a record's motion.
inline PackedSegment pack_motion(Detail detail, int64_t age, PackedSegment segment) {
  const auto aged = static_cast<uint32_t>(age > 0);
  segment.prepend(static_cast<uint32_t>(detail) | aged * (2 | static_cast<uint32_t>(std::min(age, kMaxAge) - 1) << 2),
                  2 + aged * kAgeBits);
  return segment;
}

Segment read_motion(BitReader& bits, const Model& model, KindId kind, Tick tick, Vec3 origin);
void skip_motion(BitReader& bits, const Model& model, KindId kind);

unsigned fields_bits(const Layout& layout, Standing standing, FieldMask present);
/// `codes` has one for each field that the owner may see.
void write_fields(BitWriter& bits, const Layout& layout, Standing standing, FieldMask present,
                  std::span<const uint32_t> codes);
/// Calls `on_field(index)` for each that is present.
void read_fields(BitReader& bits, const Layout& layout, State& state, auto&& on_field) {
  for_each_field(layout.visible_to(bits.read_flag() ? Standing::kOwner : Standing::kStranger), [&](size_t index) {
    const FieldAccess& field = layout.fields()[index];
    if (!bits.read_flag()) return;
    field.set_code(state, bits.read(field.quantiser.bits()));
    on_field(index);
  });
}

struct Effect {
  static constexpr size_t kMaxBytes = 256;
  /// The most that it takes beside its bytes.
  static constexpr size_t kOverheadBytes = 10;

  MessageType type{};
  Tick tick;
  Bytes bytes;
};

void write_effect(BitWriter& bits, Tick tick, const Effect& effect);
/// Nothing after the last, or if it is unsound.
std::optional<Effect> read_effect(BitReader& bits, Tick tick);

}  // namespace reckon
