// The arena as a program of its own, with something to lose. With COINS set, each player earns 20 coins a second, is
// sent the number of each, and has its own messages sent back. CRATES is how many entities stand about, or
// with CRATES_WALK set, walk. With PARTS set to `owner` or `everyone`, each player has 4 kB in a part for that
// audience.
#include <bit>
#include <cstdlib>

#include "arena/rules.h"
#include "reckon/server.h"

namespace coins {
namespace {

using namespace reckon;

/// In the score, above any kills.
constexpr int32_t kCoin = 256;
constexpr KindId kCrate{9};
constexpr PartId kLuggage{1};

struct Crate {
  Vec3 position;
  Vec3 velocity;
};

class Game : public arena::Arena {
 public:
  using Arena::Arena;
  void declare(Schema& schema) const override {
    Arena::declare(schema);
    schema.kind<Crate>(kCrate, "crate")
        .position(1, &Crate::position, {0, 1, 1.0 / 32})
        .velocity(2, &Crate::velocity, 4);
    if (const char* audience = std::getenv("PARTS"))
      schema.part(kLuggage, "luggage", std::string_view(audience) == "owner" ? Audience::kOwner : Audience::kEveryone);
  }
};

class Rules : public arena::ArenaRules {
 public:
  using ArenaRules::ArenaRules;

  void on_start(ZoneAccess& zone) const override {
    ArenaRules::on_start(zone);
    const char* crates = std::getenv("CRATES");
    for (int64_t left = crates != nullptr ? std::strtol(crates, nullptr, 10) : 0; left > 0; --left)
      zone.spawn(kCrate,
                 State::of(Crate{zone.random().point_in(zone.area()),
                                 rotated({walks_ ? 3.0F : 0, 0, 0}, zone.random().between(0, 360))}),
                 {});
  }

  void on_enter(ZoneAccess& zone, EntityId player) const override {
    if (std::getenv("PARTS") == nullptr) return;
    std::vector<uint8_t> luggage(4000);
    for (uint8_t& byte : luggage) byte = zone.random().below(256);
    zone.put(player, kLuggage, luggage);
  }

  void on_message(ZoneAccess& zone, EntityId player, std::span<const uint8_t> message) const override {
    zone.send(player, message);
  }

  void on_tick(ZoneAccess& zone) const override {
    ArenaRules::on_tick(zone);
    if (walks_) zone.each(kCrate, [&](const Entity& crate) { walk(zone, crate); });
    if (!pays_ || zone.tick().count % 3 == 0) return;
    zone.each(KindId::kPlayer, [&](const Entity& entity) {
      zone.edit<arena::Player>(entity.id, [&](arena::Player& player) {
        player.score += kCoin;
        zone.send(entity.id, std::bit_cast<std::array<uint8_t, 8>>(int64_t{player.score / kCoin}));
      });
    });
  }

 private:
  static void walk(ZoneAccess& zone, const Entity& entity) {
    auto crate = entity.state.as<Crate>();
    crate.position = crate.position + crate.velocity * zone.world().tick_seconds;
    if (!zone.area().contains(crate.position)) crate.velocity = crate.velocity * -1;
    zone.set(entity.id, State::of(crate));
  }

  bool walks_ = std::getenv("CRATES_WALK") != nullptr;
  bool pays_ = std::getenv("COINS") != nullptr;
};

}  // namespace
}  // namespace coins

reckon::ServerGame reckon::server_game() {
  return {define_game<coins::Game>("arena", arena::definition().version), make_rules<coins::Rules, arena::Arena>};
}
