// The arena with bugs, as a program of its own. A message says what is to go wrong, and FAULTY_BUILD what always does.
#include <cstdlib>
#include <stdexcept>

#include "arena/rules.h"
#include "reckon/server.h"

namespace faulty {
namespace {

using namespace reckon;

/// Long enough for a checkpoint to have it.
constexpr int32_t kFuseTicks = 45;
constexpr std::array<std::string_view, 4> kFailures = {"throw", "crash", "hang", "overflow"};

int* volatile nowhere = nullptr;

bool is_build(std::string_view name) {
  const char* build = std::getenv("FAULTY_BUILD");
  return build != nullptr && build == name;
}

int recurse(int depth) {
  const volatile int kept = depth;
  return kept < 0 ? 0 : recurse(depth + 1) + kept;
}

}  // namespace

__attribute__((noinline, no_sanitize("undefined"))) void fail(std::string_view how) {
  if (how == "throw") throw std::runtime_error("the bag has no such slot");
  if (how == "crash") *nowhere = 1;
  if (how == "overflow") recurse(0);
  for (volatile bool spins = how == "hang"; spins;) {
  }
}

class Game : public arena::Arena {
 public:
  using Arena::Arena;
  [[nodiscard]] arena::Player step(arena::Player player, const arena::Controls& input, Tick tick,
                                   const World& world) const override {
    if (is_build("other_step")) player.velocity = player.velocity * 1.01F;
    return Arena::step(player, input, tick, world);
  }
};

class Rules : public arena::ArenaRules {
 public:
  explicit Rules(const arena::Arena& game) : ArenaRules(game) {
    if (is_build("no_level")) throw std::runtime_error("cannot read level.glb");
  }

  void on_message(ZoneAccess& zone, EntityId player, std::span<const uint8_t> message) const override {
    const std::string text(message.begin(), message.end());
    zone.log(LogLevel::kWarning, "heard " + text);
    zone.count("messages", 1);
    if (text.starts_with("go "))
      zone.teleport(player, {(text[3] & 1) != 0 ? 45.0F : 15.0F, (text[3] & 2) != 0 ? 45.0F : 15.0F, 0});
    zone.edit<arena::Player>(player, [&](arena::Player& state) {
      if (text.starts_with("go ")) state.score = 7;
      if (text.starts_with("tick "))
        state.hits = 1 + static_cast<int32_t>(std::ranges::find(kFailures, text.substr(5)) - kFailures.begin());
    });
    fail(text);
  }

  void on_tick(ZoneAccess& zone) const override {
    if (is_build("throws")) fail("throw");
    ArenaRules::on_tick(zone);
    zone.each(KindId::kPlayer, [&](const Entity& entity) {
      const auto player = entity.state.as<arena::Player>();
      if (player.shots == kFuseTicks) fail(kFailures.at(player.hits - 1));
      if (player.hits > 0) zone.edit<arena::Player>(entity.id, [](arena::Player& state) { ++state.shots; });
    });
  }
};

}  // namespace faulty

reckon::ServerGame reckon::server_game() {
  return {define_game<faulty::Game>("arena", arena::definition().version), make_rules<faulty::Rules, arena::Arena>};
}
