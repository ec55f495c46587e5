#include "fleet/link/isolation.h"

namespace reckon {
namespace {

constexpr Duration kUnansweredFor = 1s;
constexpr size_t kMaxPinged = 32;
constexpr Duration kTurn = AskElsewhere::kHoldsFor * 3 / 5;

}  // namespace

void Isolation::on_answered(Time now) {
  answered_ = now;
  if (std::exchange(is_cut_off_, false)) ask_at("");
}

void Isolation::update(Time now) {
  const Directory& directory = host_.directory();
  if (!answered_ || now - *answered_ < kUnansweredFor || directory.fleet().empty()) return;
  std::vector<const ServerInfo*> others;
  const size_t stride = (directory.fleet().size() + kMaxPinged - 1) / kMaxPinged;
  for (size_t place = 0; const auto& [id, server] : directory.fleet()) {
    if (place++ % stride == 0) others.push_back(&server);
  }
  std::vector<const ServerInfo*> silent;
  for (const ServerInfo* other : others) {
    if (host_.peers().probe(other->id, now) == false) silent.push_back(other);
  }
  if (!is_cut_off_ && 2 * silent.size() >= others.size()) {
    is_cut_off_ = true;
    next_turn_ = now;
    callbacks_.log(
        {true, "cut off from the fleet", {}, "its clients ask elsewhere whether their zones have been replaced"});
  }
  if (!is_cut_off_ || now < next_turn_) return;
  next_turn_ = now + kTurn;
  // Those that still answer are on this side, and know no more than this one does.
  const std::vector<const ServerInfo*>& choices = silent.empty() ? others : silent;
  ask_at(choices[turns_++ % choices.size()]->id);
}

void Isolation::ask_at(const std::string& server) {
  host_.errands().ask_at = server;
  ++host_.errands().version;
}

}  // namespace reckon
