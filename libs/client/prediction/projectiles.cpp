#include "client/prediction/projectiles.h"

#include <algorithm>

#include "protocol/model/layout.h"

namespace reckon {
namespace {

constexpr Duration kWaitForAnswer = 1500ms;
/// Enough for the repeats of a lost enter record. A projectile that hit something at once never appears at all.
constexpr Duration kWaitForEntity = 150ms;

}  // namespace

void Projectiles::launch(uint16_t serial, Tick tick, const Projectile& projectile) {
  std::erase_if(predicted_, [&](const Predicted& old) { return old.overdue + model_.rate().hz() < tick; });
  if (!model_.has_kind(projectile.kind)) return;
  predicted_.push_back({serial, tick, EntityId::kNone, tick + model_.rate().ticks(kWaitForAnswer), projectile});
}

void Projectiles::resolve(const CommandResult& result) {
  const auto found = std::ranges::find(predicted_, result.serial, &Predicted::serial);
  if (found == predicted_.end()) return;
  found->entity = result.projectile;
  found->overdue = found->launched + result.ticks_late + model_.rate().ticks(kWaitForEntity);
  if (result.projectile == EntityId::kNone) predicted_.erase(found);
}

void Projectiles::draw(Time own_time, Time view_time, Others& others, std::vector<DrawnEntity>& out) {
  const auto drawn = [&](const Predicted& shot) {
    const Motion motion = model_.layout(shot.projectile.kind).motion(shot.projectile.state);
    const double flown_s = std::max(to_seconds(own_time - model_.rate().time_of(shot.launched)), 0.0);
    return DrawnEntity{
        shot.entity, shot.projectile.kind,  false, motion.position + motion.velocity * flown_s, motion.velocity,
        motion.aim,  &shot.projectile.state};
  };
  std::erase_if(predicted_, [&](const Predicted& shot) {
    const auto real = std::ranges::find(out, shot.entity, &DrawnEntity::id);
    if (real == out.end()) return view_time > model_.rate().time_of(shot.overdue);
    real->position = drawn(shot).position;
    others.take_over(shot.entity, real->position);
    return true;
  });
  for (const Predicted& shot : predicted_) out.push_back(drawn(shot));
}

}  // namespace reckon
