#include "fleet/admission/token_supply.h"

#include "authority/zone.h"
#include "fleet/admission/client_errands.h"
#include "fleet/admission/resume_tokens.h"
#include "fleet/borders/handoffs.h"

namespace reckon {
namespace {

constexpr Duration kCheckInterval = 100ms;
/// In case a token was held back by the limit on minting.
constexpr Duration kFullCheckInterval = 2s;

}  // namespace

void TokenSupply::update(Time now) {
  const Directory& directory = host_.directory;
  const bool has_borders = zone_.model().config().world.cell_count() > 1;
  const ServerKey standby = directory.standby() != nullptr ? directory.standby()->key() : ServerKey{};
  const ClientErrands& errands = host_.errands;
  const bool has_errands = std::exchange(errands_version_, errands.version) != errands.version;
  const bool changed = has_errands || supplied_for_.first != standby || supplied_for_.second != destination_;
  if (!changed && now < next_check_) return;
  next_check_ = now + kCheckInterval;
  if (!zone_.session_table().take_reach_changed() && !changed && !has_borders && now < next_full_check_) return;
  next_full_check_ = now + kFullCheckInterval;
  supplied_for_ = {standby, destination_};

  const auto want = [&](const std::string& id) {
    const ServerInfo* server = id.empty() ? nullptr : directory.server(id);
    if (server != nullptr && std::ranges::count(wanted_, server) == 0) wanted_.push_back(server);
  };
  for (const auto& session : zone_.sessions()) {
    if (!session->connection || !session->has_player()) continue;
    wanted_.clear();
    if (has_borders) handoffs_.add_servers_near(zone_.publisher().place(session->player).position, wanted_);
    want(destination_);
    if (session->phase == Session::Phase::kPlaying) want(standby_);
    want(errands.ask_at);
    if (errands.testers.contains(session->admission.player)) want(errands.try_out);
    if (has_errands && !errands.ask_at.empty()) zone_.session_table().tell(*session, AskElsewhere{zone_.id(), epoch_});
    std::ranges::sort(wanted_, {}, &ServerInfo::key);
    host_.tokens.supply(zone_, *session, wanted_, now);
  }
}

}  // namespace reckon
