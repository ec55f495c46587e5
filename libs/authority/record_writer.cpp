#include "authority/record_writer.h"

namespace reckon {
namespace {

using Phase = Slot::Phase;

constexpr unsigned kTypeBits = 3;
constexpr Duration kLossMemory = 10s;
constexpr Duration kCrowdMemory = 2s;
constexpr FieldMask kAllFields = ~FieldMask{0};

}  // namespace

RecordWriter::RecordWriter(const Publisher& publisher, const Interest& interest)
    : publisher_(publisher), interest_(interest), model_(publisher.simulation().model()) {
  wanted_.reserve(kMaxSlots);
}

RecordWriter::Outcome RecordWriter::write(BitWriter& bits, const Viewer& viewer) {
  View& view = viewer.view;
  const Vec3 origin = write_origin(bits, model_, publisher_.place(viewer.entity).position);
  repair_losses(viewer);
  Outcome outcome;
  outcome.full = gather(viewer, origin) + kTypeBits > bits.bits_left();
  if (outcome.full) {
    keep_strongest(bits.bits_left() - kTypeBits, view.slots.size());
    view.crowded_until = publisher_.edition() + model_.rate().ticks(kCrowdMemory);
  }

  uint32_t next_slot = 0;
  for (const Wanted& wanted : wanted_) {
    const uint32_t gap = wanted.slot - next_slot;
    if (outcome.full && wanted.bits + number_bits(gap, kSlotGapOrder) + kTypeBits > bits.bits_left()) continue;
    Slot& slot = view.slots[wanted.slot];
    write_record_type(bits, wanted.type);
    bits.write_number(gap, kSlotGapOrder);
    write_record(bits, viewer, slot, wanted.type);
    outcome.longest_wait = std::max<uint16_t>(outcome.longest_wait, std::exchange(slot.waited, 0) - 1);
    next_slot = wanted.slot + 1;
  }
  write_record_type(bits, RecordType::kEnd);
  return outcome;
}

void RecordWriter::repair_losses(const Viewer& viewer) const {
  View& view = viewer.view;
  const Acks& acks = viewer.acks;
  const int64_t checked = std::exchange(view.resolved_through, acks.resolved_through());
  if (std::exchange(view.lost, acks.lost_outbound()) == acks.lost_outbound()) return;
  view.lossy_until = publisher_.edition() + model_.rate().ticks(kLossMemory);
  for (Slot& slot : view.slots) {
    const int64_t packet = widen(slot.motion_packet, acks.last_sent());
    if (packet > checked && slot.motion_copies == 0 && acks.fate(packet) == Fate::kLost) slot.motion_copies = 1;
  }
}

size_t RecordWriter::gather(const Viewer& viewer, Vec3 origin) {
  View& view = viewer.view;
  const uint8_t near_copies = publisher_.edition() < view.lossy_until ? 2 : 1;
  const auto far_turn = static_cast<uint32_t>(publisher_.edition());
  size_t total_bits = 0;
  uint32_t next_slot = 0;
  wanted_.clear();
  for (uint32_t index = 0; index < view.slots.size(); ++index) {
    Slot& slot = view.slots[index];
    if (slot.phase == Phase::kFree) continue;
    const Publisher::Stamp& stamp = publisher_.stamp(slot.entity);
    if (stamp.generation != slot.generation && slot.phase != Phase::kLeaving) slot.leave();
    if (stamp.motion[static_cast<size_t>(slot.detail)] != slot.motion_version) {
      slot.detail = slot.wanted_detail;
      slot.motion_version = stamp.motion[static_cast<size_t>(slot.detail)];
      slot.motion_copies = slot.detail == Detail::kFine ? near_copies : 1;
    }

    std::optional<RecordType> type = RecordType::kMotion;
    if (slot.phase != Phase::kSteady || stamp.fields[slot.owner ? 1 : 0] != slot.fields_version) {
      type = next_record(viewer, slot);
      if (slot.phase == Phase::kFree) view.first_free = std::min(view.first_free, index);
    } else if (slot.motion_copies == 0) {
      continue;
    }
    if (!type) continue;
    if (slot.waited < UINT16_MAX) ++slot.waited;
    const bool thinned = slot.detail == Detail::kCoarse && ((far_turn + index) & (viewer.far_interval - 1)) != 0;
    if (type == RecordType::kMotion && thinned) continue;

    if (type != RecordType::kLeave) {
      const Publisher::Place& place = publisher_.place(slot.entity);
      const Vec3 gap = place.position - origin;
      if (std::max(std::abs(gap.x), std::abs(gap.y)) > place.reach_m || interest_.hidden(viewer.entity, slot.entity)) {
        slot.leave();
        type = RecordType::kLeave;
      }
    }
    const auto claim = type == RecordType::kLeave ? kTopClaim : std::min(slot.waited * slot.weight, kTopClaim - 1);
    const unsigned size = size_of(slot, *type);
    wanted_.push_back({static_cast<uint16_t>(index), static_cast<uint16_t>(size), static_cast<uint16_t>(claim), *type});
    total_bits += size + number_bits(index - std::exchange(next_slot, index + 1), kSlotGapOrder);
  }
  return total_bits;
}

std::optional<RecordType> RecordWriter::next_record(const Viewer& viewer, Slot& slot) const {
  const uint16_t fields_version = publisher_.stamp(slot.entity).fields[slot.owner ? 1 : 0];
  const auto edition = static_cast<uint32_t>(publisher_.edition());
  if (slot.phase == Phase::kLeaving) {
    if (slot.repeats.acknowledged(viewer.acks)) slot.phase = Phase::kFree;
    const bool due = slot.phase == Phase::kLeaving && slot.repeats.due(viewer.acks);
    return due ? std::optional(RecordType::kLeave) : std::nullopt;
  }
  if (slot.phase == Phase::kEntering) {
    // Whichever copy arrives, the viewer has at least what the first one held.
    if (!slot.repeats.ever_sent()) {
      slot.fields_version = fields_version;
      slot.known_edition = edition;
    }
    if (!slot.repeats.acknowledged(viewer.acks)) {
      const bool due = slot.motion_copies > 0 || slot.repeats.due(viewer.acks);
      return due ? std::optional(RecordType::kEnter) : std::nullopt;
    }
    slot.phase = Phase::kSteady;
  }
  if (std::exchange(slot.fields_version, fields_version) != fields_version) {
    slot.phase = Phase::kUpdating;
    slot.repeats.restart();
  } else if (slot.phase == Phase::kUpdating && slot.repeats.acknowledged(viewer.acks)) {
    slot.phase = Phase::kSteady;
    slot.known_edition = edition;
  }
  // While fields are in doubt, motion goes with them: the change may be a teleport.
  if (slot.phase == Phase::kUpdating && (slot.motion_copies > 0 || slot.repeats.due(viewer.acks))) {
    return RecordType::kFields;
  }
  return slot.motion_copies > 0 ? std::optional(RecordType::kMotion) : std::nullopt;
}

FieldMask RecordWriter::unknown_fields(const Slot& slot) const {
  const uint32_t editions_ago = static_cast<uint32_t>(publisher_.edition()) - slot.known_edition;
  return publisher_.changed_after(slot.entity, publisher_.edition() - editions_ago);
}

unsigned RecordWriter::size_of(const Slot& slot, RecordType type) const {
  if (type == RecordType::kLeave) return kTypeBits;
  const Publisher::Stretch& stretch = publisher_.stretch(slot.entity, slot.detail);
  const unsigned motion = motion_bits(publisher_.simulation().tick() - stretch.start, stretch.packed);
  if (type == RecordType::kMotion) return 1 + motion;
  const KindId kind = publisher_.place(slot.entity).kind;
  const unsigned common = kTypeBits + EntityStatus::kBits;
  if (type == RecordType::kEnter) {
    return common + 32 + number_bits(static_cast<uint32_t>(kind)) + motion +
           fields_bits(model_.layout(kind), slot.owner, kAllFields);
  }
  return common + 1 + (slot.motion_copies > 0 ? motion : 0) +
         fields_bits(model_.layout(kind), slot.owner, unknown_fields(slot));
}

void RecordWriter::keep_strongest(size_t room_bits, size_t slot_count) {
  // A segment takes some 60 bits, which says about how far apart the chosen slots will lie.
  const unsigned gap_bits = number_bits(slot_count * 60 / (room_bits + 1), kSlotGapOrder);
  std::array<uint32_t, kTopClaim + 1> bits_by_claim{};
  for (const Wanted& wanted : wanted_) bits_by_claim[wanted.claim] += wanted.bits + gap_bits;
  uint16_t weakest = kTopClaim;
  for (; weakest > 0 && bits_by_claim[weakest] <= room_bits; --weakest) room_bits -= bits_by_claim[weakest];

  // Those with the weakest claim that gets in share what room is left.
  size_t kept = 0;
  for (const Wanted& wanted : wanted_) {
    bool keep = wanted.claim > weakest;
    if (wanted.claim == weakest && wanted.bits + gap_bits <= room_bits) {
      room_bits -= wanted.bits + gap_bits;
      keep = true;
    }
    wanted_[kept] = wanted;
    kept += keep ? 1 : 0;
  }
  wanted_.resize(kept);
}

void RecordWriter::write_record(BitWriter& bits, const Viewer& viewer, Slot& slot, RecordType type) const {
  if (type != RecordType::kMotion) slot.repeats.sent(viewer.acks);
  if (type == RecordType::kLeave) return;
  const Publisher::Place& place = publisher_.place(slot.entity);
  if (type == RecordType::kEnter) {
    bits.write(static_cast<uint32_t>(place.id), 32);
    bits.write_number(static_cast<uint32_t>(place.kind));
  }
  if (type != RecordType::kMotion) place.status.write(bits);
  if (type == RecordType::kFields) bits.write_flag(slot.motion_copies > 0);
  if (type == RecordType::kEnter || slot.motion_copies > 0) {
    const Publisher::Stretch& stretch = publisher_.stretch(slot.entity, slot.detail);
    write_motion(bits, slot.detail, publisher_.simulation().tick() - stretch.start, stretch.packed);
    slot.motion_version = publisher_.stamp(slot.entity).motion[static_cast<size_t>(slot.detail)];
    slot.motion_packet = static_cast<uint16_t>(viewer.acks.last_sent());
    if (slot.motion_copies > 0) --slot.motion_copies;
  }
  if (type == RecordType::kMotion) return;
  write_fields(bits, model_.layout(place.kind), slot.owner,
               type == RecordType::kEnter ? kAllFields : unknown_fields(slot),
               publisher_.simulation().entities()[slot.entity].entity.state);
}

}  // namespace reckon
