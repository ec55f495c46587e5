// The half of the game that clients predict.
#include "ships.h"

#include <reckon/game.h>

using namespace reckon;

class Ships : public GameOf<Ship, Helm> {
 public:
  explicit Ships(SettingsReader& settings) : top_mps_(static_cast<float>(settings.number("top_mps", 15, 1, 25))) {}

  void declare(Schema& schema) const override {
    const Range sea_level{0, 0, 1.0 / 32};
    schema.input<Helm>().move(1, "thrust", &Helm::thrust, {0, 1, 0.1}).move(2, "rudder", &Helm::rudder, {-1, 1, 0.05});
    schema.player<Ship>()
        .position(1, &Ship::position, sea_level)
        .velocity(2, &Ship::velocity, top_mps_)
        .aim(3, &Ship::heading, 1)
        .integer(4, "hull", &Ship::hull, {0, kFullHull})
        .integer(5, "score", &Ship::score, {0, 9999});
    schema.kind<Torpedo>(kTorpedo, "torpedo")
        .position(1, &Torpedo::position, sea_level)
        .velocity(2, &Torpedo::velocity, kTorpedoMps)
        .number(3, "age_s", &Torpedo::age_s, {0, 10, 0.01}, Audience::kZone);
    schema.cooldown(CooldownGroup{0}, std::chrono::milliseconds(800));
    schema.command(kFire, "fire", CooldownGroup{0});
  }

  [[nodiscard]] Ship step(Ship ship, const Helm& helm, Tick /*tick*/, const World& world) const override {
    const float dt = world.tick_seconds;
    ship.heading.yaw = wrap_degrees(ship.heading.yaw + helm.rudder * kTurnDegreesPerSecond * dt);
    ship.velocity += (direction(ship.heading) * (helm.thrust * top_mps_) - ship.velocity) * (dt / kInertiaSeconds);
    const Vec3 next = ship.position + ship.velocity * dt;
    ship.position = world.bounds.nearest(next);
    if (ship.position.x != next.x) ship.velocity.x *= -kBounce;
    if (ship.position.y != next.y) ship.velocity.y *= -kBounce;
    return ship;
  }

  [[nodiscard]] std::optional<Projectile> launch(const Ship& ship, Command /*command*/) const override {
    return Projectile{kTorpedo, State::of(Torpedo{ship.position, direction(ship.heading) * kTorpedoMps})};
  }

  /// Bots say where they wish to go, and this turns the wish into controls.
  [[nodiscard]] Helm steer(const Ship& ship, Vec3 wished_velocity, Aim aim) const override {
    const float course = wished_velocity == Vec3{} ? aim.yaw : aim_along(wished_velocity).yaw;
    return {length(wished_velocity) / top_mps_, wrap_degrees(course - ship.heading.yaw) / 30};
  }

 private:
  static constexpr float kTurnDegreesPerSecond = 150;
  static constexpr float kInertiaSeconds = 1.5F;
  static constexpr float kBounce = 0.5F;

  float top_mps_;
};

GameDefinition reckon::game_definition() { return define_game<Ships>("ships", 1); }
