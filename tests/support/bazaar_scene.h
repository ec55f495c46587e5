// The bazaar on one server and on virtual time, with hand-driven clients. Datagrams are not encrypted.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "bazaar.pb.h"
#include "bazaar/game.h"
#include "support/scene.h"

namespace reckon::testing {

/// Its rules also obey script(): on_tick, on_post, on_returned and visible.
const ServerGame& scripted_bazaar();

inline std::string text_in(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

class BazaarScene {
 public:
  /// The world is `cells` squares of 60 m in a row, unless `settings` say otherwise.
  explicit BazaarScene(int cells = 1, SettingValues settings = {});
  ~BazaarScene() { script() = {}; }

  /// Returns once it is playing there.
  TestPlayer& add(Vec3 position, std::string_view link_text = "rtt=100ms");
  void run(Duration duration) { network.run_for(duration); }
  /// False if it has not come true by then.
  bool run_until(const std::function<bool()>& done, Duration limit = 10s);
  /// Runs until the rules of the zone that owns the entity have done this.
  void at(EntityId entity, const std::function<void(ZoneAccess&)>& action);
  void at(const TestPlayer& player, const std::function<void(ZoneAccess&)>& action) {
    at(player.client.entity(), action);
  }
  /// Has it run to and fro over the line at that x.
  static void pace(TestPlayer& player, float x);
  static void say(TestPlayer& player, const std::string& text, bazaar::Chat::Channel channel = bazaar::Chat::ALL);
  static std::vector<std::string> heard(const TestPlayer& player);
  [[nodiscard]] const ZoneStats& stats() { return network.host().stats(); }

  /// By cell. They are whole once the scene is gone, and readable before.
  std::deque<std::string> recordings;
  std::vector<std::string> log;
  VirtualNetwork network;

 private:
  std::deque<TestPlayer> players_;
};

}  // namespace reckon::testing
