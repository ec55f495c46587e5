#include "authority/interest.h"

namespace reckon {
namespace {

constexpr float square(float value) { return value * value; }

/// An entity leaves farther out than it enters, so one that dithers at the edge is not sent over and over.
constexpr float kLeaveSquared = square(1.04F);
constexpr float kStayNearSquared = square(1.15F);
/// Near entities count for more in a full snapshot, but not so much that far ones starve.
constexpr uint8_t kNearWeight = 3;
constexpr uint8_t kFarWeight = 2;

}  // namespace

Interest::Interest(const Publisher& publisher)
    : publisher_(publisher),
      hides_(publisher.simulation().rules().hides_entities()),
      radius_m_(publisher.simulation().model().config().world.view_radius_m),
      near_squared_(square(radius_m_ * publisher.simulation().model().config().snapshots.near_share)) {}

void Interest::refresh(View& view, EntityIndex viewer) {
  held_in_.resize(publisher_.end());
  held_in_[viewer] = ++refreshes_;
  view.crowded = publisher_.edition() < view.crowded_until;
  const Vec3 centre = publisher_.place(viewer).position;
  const float enter_squared = square(radius_m_);

  for (Slot& slot : view.slots) {
    if (slot.phase == Slot::Phase::kFree || slot.generation != publisher_.stamp(slot.entity).generation) continue;
    held_in_[slot.entity] = refreshes_;
    const Vec3 gap = on_ground(publisher_.place(slot.entity).position - centre);
    const float squared_m = dot(gap, gap);
    const bool leaving = slot.phase == Slot::Phase::kLeaving;
    if (squared_m <= enter_squared * (leaving ? 1 : kLeaveSquared) && !hidden(viewer, slot.entity)) {
      if (leaving) slot.enter();
      grade(view, slot, squared_m);
    } else if (!leaving) {
      slot.leave();
    }
  }
  publisher_.grid().each_near(centre, radius_m_, [&](EntityIndex entity, float squared_m) {
    if (held_in_[entity] != refreshes_) admit(view, viewer, entity, squared_m);
  });
}

void Interest::introduce(View& view, EntityIndex viewer, EntityIndex entity, float squared_m) {
  const uint16_t generation = publisher_.stamp(entity).generation;
  const bool held = std::ranges::any_of(view.slots, [&](const Slot& slot) {
    return slot.entity == entity && slot.generation == generation && slot.phase != Slot::Phase::kFree;
  });
  if (!held && entity != viewer) admit(view, viewer, entity, squared_m);
}

void Interest::admit(View& view, EntityIndex viewer, EntityIndex entity, float squared_m) {
  while (view.first_free < view.slots.size() && view.slots[view.first_free].phase != Slot::Phase::kFree) {
    ++view.first_free;
  }
  if (view.first_free == kMaxSlots || hidden(viewer, entity)) return;
  if (view.first_free == view.slots.size()) view.slots.emplace_back();
  Slot& slot = view.slots[view.first_free];
  slot = {.entity = entity,
          .generation = publisher_.stamp(entity).generation,
          .detail = Detail::kCoarse,
          .wanted_detail = Detail::kCoarse,
          .owner = publisher_.place(entity).owner == publisher_.place(viewer).id};
  slot.enter();
  grade(view, slot, squared_m);
}

void Interest::grade(const View& view, Slot& slot, float squared_m) const {
  const bool near = squared_m <= near_squared_ * (slot.wanted_detail == Detail::kFine ? kStayNearSquared : 1);
  slot.weight = (near ? kNearWeight : kFarWeight) * publisher_.place(slot.entity).priority;
  slot.wanted_detail = near && !view.crowded ? Detail::kFine : Detail::kCoarse;
  if (slot.wanted_detail == Detail::kFine && slot.detail != Detail::kFine) {
    slot.detail = Detail::kFine;
    slot.motion_copies = std::max<uint8_t>(slot.motion_copies, 1);
  }
}

}  // namespace reckon
