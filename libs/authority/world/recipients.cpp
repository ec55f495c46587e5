#include "authority/world/recipients.h"

namespace reckon {
namespace {

/// A zone keeps a player that is a little way into the next.
constexpr float kOverTheBorderM = 8;

}  // namespace

v1::SavedRecipients detail::RecipientsAccess::save(const Recipients& recipients) {
  v1::SavedRecipients saved;
  if (recipients.sort_ == Recipients::Sort::kPlayer) saved.set_player(static_cast<uint32_t>(recipients.player_));
  if (recipients.sort_ == Recipients::Sort::kTeam) saved.set_team(recipients.team_);
  if (recipients.sort_ != Recipients::Sort::kAround) return saved;
  for (const float value : {recipients.centre_.x, recipients.centre_.y, recipients.radius_}) saved.add_around(value);
  return saved;
}

bool includes(const v1::SavedRecipients& recipients, const Entity& player, Vec3 position) {
  if (recipients.has_player()) return EntityId{recipients.player()} == player.id;
  if (recipients.has_team()) return recipients.team() == player.team && player.team != kNoTeam;
  return recipients.around_size() != 3 ||
         distance({recipients.around(0), recipients.around(1), 0}, on_ground(position)) <= recipients.around(2);
}

std::vector<uint32_t> cells_of(const v1::SavedRecipients& recipients, const WorldConfig& world) {
  std::vector<uint32_t> cells;
  for (uint32_t cell = 0; cell < world.cell_count(); ++cell) {
    if (recipients.around_size() != 3 ||
        world.cell_bounds(cell)
            .grown(recipients.around(2) + kOverTheBorderM)
            .contains(world.bounds().nearest({recipients.around(0), recipients.around(1), 0})))
      cells.push_back(cell);
  }
  return cells;
}

}  // namespace reckon
