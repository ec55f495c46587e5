#include "client/view/held_parts.h"

namespace reckon {
namespace {

// Each is above what a zone, with its mirrors, can hold.
constexpr size_t kMaxHeldBytes = 256 << 20;
constexpr size_t kMaxHeldParts = 2 << 20;

}  // namespace

HeldParts::Parts::iterator HeldParts::erase(Parts::iterator part) {
  bytes_ -= part->second.bytes.size();
  ++revision_;
  return parts_.erase(part);
}

bool HeldParts::apply(const PartChange& change) {
  std::optional<std::vector<uint8_t>> bytes = change.patch.applied_to(read(change.entity, change.id));
  if (!bytes || bytes_ + bytes->size() > kMaxHeldBytes || parts_.size() == kMaxHeldParts) return false;
  const auto part = parts_.try_emplace({change.entity, change.id}).first;
  bytes_ += bytes->size() - part->second.bytes.size();
  part->second = {change.version, std::move(*bytes)};
  ++revision_;
  if (change.version == 0) erase(part);
  return true;
}

void HeldParts::forget(EntityId entity) {
  for (auto part = parts_.lower_bound({entity, {}}); part != parts_.end() && part->first.first == entity;)
    part = erase(part);
}

PartsHeld HeldParts::answer(const PartsQuestion& question, EntityId self) {
  PartsHeld held{question.term};
  each(self, [&](PartId id, const Part& part) { held.parts.push_back({self, id, part.version}); });
  for (auto part = parts_.begin(); part != parts_.end();) {
    const auto [entity, id] = part->first;
    const bool fits = held.parts.size() < PartsHeld::kMaxParts;
    if (entity != self && fits) held.parts.push_back({entity, id, part->second.version});
    part = entity == self || fits ? std::next(part) : erase(part);
  }
  return held;
}

}  // namespace reckon
