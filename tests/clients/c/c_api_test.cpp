// The C API on virtual time. dev.d/sdk.sh runs the shared library, with its socket, against real servers.
#include <gmock/gmock.h>

#include <thread>

#include "clients/c/c_player.h"
#include "determinism/check.h"
#include "os/base64.h"

namespace reckon::testing {
namespace {

bool c_step_throws = false;

/// The tests' arena as a client has it, with a step that can be made to throw.
class ThrowingArena final : public Game {
 public:
  explicit ThrowingArena(SettingsReader& settings) : game_(test_game().definition.create(settings)) {}

  void declare(Schema& schema) const override { game_->declare(schema); }
  void step_state(State& player, const Input& input, Tick tick, const World& world) const override {
    if (c_step_throws) throw std::runtime_error("a bug in the game");
    game_->step_state(player, input, tick, world);
  }
  [[nodiscard]] bool state_allows(const State& player, Command command) const override {
    return game_->state_allows(player, command);
  }
  void act_on_state(State& player, Command command) const override { game_->act_on_state(player, command); }
  [[nodiscard]] std::optional<Projectile> launch_from_state(const State& player, Command command) const override {
    return game_->launch_from_state(player, command);
  }
  [[nodiscard]] Input steer_state(const State& player, Vec3 wished_velocity, Aim aim) const override {
    return game_->steer_state(player, wished_velocity, aim);
  }

 private:
  std::unique_ptr<Game> game_;
};

class CApi : public ::testing::Test {
 protected:
  struct Event {
    reckon_event head;
    std::string data;
  };

  void connect(const ServerGame& game = test_game()) {
    scene_.emplace(SettingValues{}, game);
    player_.emplace(scene_->network, token(), "rtt=100ms");
    client_ = player_->client;
  }
  void join(const ServerGame& game = test_game()) {
    connect(game);
    scene_->run_until([&] { return player_->state().status != RECKON_STATUS_CONNECTING; });
    if (player_->state().status != RECKON_STATUS_PLAYING) return;
    scene_->in_zone([&](ZoneAccess& zone) { zone.teleport(id(), {20, 30, 0}); });
    scene_->run(1s);
  }
  TokenBytes token() { return scene_->network.token_for(scene_->zone, PlayerId{1000}); }

  [[nodiscard]] reckon_entity self() const {
    reckon_entity entity{sizeof entity};
    EXPECT_EQ(reckon_get_self(client_, &entity), RECKON_OK);
    return entity;
  }
  [[nodiscard]] EntityId id() const { return EntityId{self().id}; }
  [[nodiscard]] double own(const char* name) const {
    double value = NAN;
    EXPECT_EQ(reckon_read_self(client_, c_field(RECKON_KIND_PLAYER, name), &value), RECKON_OK) << name;
    return value;
  }
  void press(const char* name, double value) const {
    EXPECT_EQ(reckon_set_input(client_, c_field(RECKON_KIND_INPUT, name), value), RECKON_OK) << name;
  }
  [[nodiscard]] std::vector<Event> events() const {
    std::vector<Event> all;
    const uint8_t* data = nullptr;
    for (reckon_event head{sizeof head}; reckon_next_event(client_, &head, &data) == RECKON_OK;) {
      all.push_back({head, {data, data + head.data_size}});
    }
    return all;
  }
  [[nodiscard]] std::string end_reason() const {
    const char* reason = "?";
    reckon_get_end_reason(client_, &reason);
    return reason;
  }

  [[nodiscard]] uint32_t end_code() const {
    uint32_t code = 99;
    reckon_get_end_code(client_, &code);
    return code;
  }

  std::optional<Scene> scene_;
  std::optional<CPlayer> player_;
  reckon_client client_ = 0;
};

TEST_F(CApi, ListsAndFindsWhatTheGameDeclaresBeforeAnyClientExists) {
  std::vector<std::string> inputs;
  const char* name = nullptr;
  reckon_field_info info{sizeof info};
  for (uint32_t index = 0; reckon_get_field(index, &info, &name) == RECKON_OK; ++index) {
    EXPECT_EQ(c_field(info.kind, name), info.field) << name;
    if (info.kind == RECKON_KIND_INPUT) inputs.push_back(name + std::to_string(info.type));
  }
  EXPECT_THAT(inputs, ::testing::ElementsAre("move_x0", "move_y0", "yaw0", "pitch0", "jump3"));
  EXPECT_NE(c_field(RECKON_KIND_PLAYER, "position.z"), 0);
  EXPECT_EQ(c_field(RECKON_KIND_PLAYER, "shots"), 0) << "only the zone knows it";
  uint32_t number = 0;
  EXPECT_EQ(reckon_find_kind("pickup", &number), RECKON_OK);
  EXPECT_EQ(KindId(number), arena::kPickup);
  EXPECT_EQ(reckon_find_command("dash", &number), RECKON_OK);
  EXPECT_EQ(CommandId(number), arena::kDash);
  EXPECT_EQ(reckon_find_command("dance", &number), RECKON_ERROR_NOT_FOUND);
  EXPECT_EQ(reckon_get_game(&name, &number), RECKON_OK);
  EXPECT_STREQ(name, "arena");
}

TEST_F(CApi, AHeldInputMovesThePlayerAtOnceAndTheZoneEndsAtTheSamePlace) {
  join();
  press("move_x", 0.2);
  press("yaw", 450);
  scene_->run(60ms);
  EXPECT_GT(own("position.x"), 20);
  EXPECT_EQ(player_->state().zone_position[0], 20);
  scene_->run(1s);
  press("move_x", 0);
  scene_->run(2s);
  EXPECT_NEAR(self().position[0], 25.3, 0.3);
  EXPECT_NEAR(self().yaw, 90, 0.01);
  EXPECT_EQ(own("position.x"), scene_->state_of(id()).position.x);
  EXPECT_EQ(player_->state().zone_position[0], own("position.x"));
}

TEST_F(CApi, AnActionPressedAndReleasedBetweenTwoTicksHappensOnce) {
  join();
  int jumps = 0;
  player_->on_frame = [&, aloft = false]() mutable {
    const bool was_aloft = std::exchange(aloft, own("position.z") > 0);
    jumps += aloft && !was_aloft ? 1 : 0;
  };
  press("jump", 1);
  press("jump", 0);
  scene_->run(3s);
  EXPECT_EQ(jumps, 1);
}

TEST_F(CApi, SeesAnotherPlayerShootsItAndReadsItsHealth) {
  join();
  const TestPlayer& target = scene_->add({30, 30, 0});
  reckon_entity other{sizeof other};
  ASSERT_EQ(player_->state().other_count, 1);
  ASSERT_EQ(reckon_get_other(client_, 0, &other), RECKON_OK);
  EXPECT_EQ(EntityId{other.id}, target.client.entity());
  EXPECT_NEAR(other.position[0], 30, 0.1);
  EXPECT_EQ(reckon_get_other(client_, 1, &other), RECKON_NONE);

  uint32_t serial = 0;
  double value = 0;
  ASSERT_EQ(reckon_send_command(client_, 0, 7, &serial), RECKON_OK);
  EXPECT_EQ(reckon_send_command(client_, 0, 7, nullptr), RECKON_NONE);
  EXPECT_EQ(reckon_get_cooldown_seconds(client_, 0, &value), RECKON_OK);
  EXPECT_NEAR(value, 0.3, 0.01);
  scene_->run(1s);
  const std::vector<Event> heard = events();
  ASSERT_EQ(heard.size(), 1);
  EXPECT_EQ(heard[0].head.type, RECKON_EVENT_COMMAND_CONFIRMED);
  EXPECT_EQ(heard[0].head.serial, serial);
  EXPECT_EQ(heard[0].head.argument, 7);
  EXPECT_EQ(own("hits"), 1);
  EXPECT_EQ(reckon_read_other(client_, 0, c_field(RECKON_KIND_PLAYER, "health"), &value), RECKON_OK);
  EXPECT_EQ(value, 80);
  EXPECT_EQ(reckon_read_other(client_, 0, c_field(RECKON_KIND_PLAYER, "position.x"), &value), RECKON_OK);
  EXPECT_NEAR(value, 30, 0.1);
  EXPECT_EQ(reckon_read_other(client_, 0, c_field(2, "available"), &value), RECKON_ERROR_NOT_FOUND);
}

TEST_F(CApi, CarriesMessagesSharedStateSettingsAndLinkStatistics) {
  join();
  const std::string message(5000, 'm');
  EXPECT_EQ(reckon_send_message(client_, message.data(), message.size()), RECKON_OK);
  scene_->in_zone([](ZoneAccess& zone) { zone.set_shared(State::of(Gate{true})); });
  scene_->run(2s);
  EXPECT_EQ(events().at(0).data, message);
  double closed = 0;
  EXPECT_EQ(reckon_read_shared(client_, c_field(RECKON_KIND_SHARED, "closed"), &closed), RECKON_OK);
  EXPECT_EQ(closed, 1);
  const char* json = nullptr;
  EXPECT_EQ(reckon_get_setting(client_, "world.size_m", &json), RECKON_OK);
  EXPECT_STREQ(json, "[60, 60]");
  EXPECT_EQ(reckon_get_setting(client_, "world.shape", &json), RECKON_ERROR_NOT_FOUND);

  scene_->run(5s);
  reckon_link link{sizeof link};
  EXPECT_EQ(reckon_get_link(client_, &link), RECKON_OK);
  EXPECT_NEAR(link.rtt_seconds, 0.11, 0.02);
  EXPECT_NEAR(link.send_interval_seconds, 1, 0.05);
  EXPECT_EQ(link.packets_sent, player_->packets_sent);
  EXPECT_EQ(link.bytes_received, player_->bytes_received);
}

TEST_F(CApi, MessagesHaveLimits) {
  join();
  const std::string message(16 * 1024 + 1, 'm');
  EXPECT_EQ(reckon_send_message(client_, message.data(), message.size()), RECKON_ERROR_ARGUMENT);
  int taken = 0;
  while (taken < 100 && reckon_send_message(client_, message.data(), 10'000) == RECKON_OK) ++taken;
  EXPECT_EQ(taken, 3);
  EXPECT_EQ(reckon_send_message(client_, message.data(), 10'000), RECKON_ERROR_FULL);
}

TEST_F(CApi, WithPredictionSwitchedOffThePlayerMovesARoundTripLater) {
  join();
  reckon_options options{sizeof options};
  ASSERT_EQ(reckon_get_options(client_, &options), RECKON_OK);
  options.prediction = 0;
  ASSERT_EQ(reckon_set_options(client_, &options), RECKON_OK);
  press("move_x", 1);
  EXPECT_GE(scene_->run_until([&] { return self().position[0] > 20; }), 100ms);
  options.smoothing = 3;
  EXPECT_EQ(reckon_set_options(client_, &options), RECKON_ERROR_ARGUMENT);
}

TEST_F(CApi, TheSendPolicyCanBeSwitchedAndSwitchedBack) {
  join();
  const auto packets_in_ten_seconds = [&](uint32_t policy) {
    reckon_options options{sizeof options};
    reckon_get_options(client_, &options);
    options.send_policy = policy;
    EXPECT_EQ(reckon_set_options(client_, &options), RECKON_OK);
    reckon_get_options(client_, &options);
    EXPECT_EQ(options.send_policy, policy);
    player_->packets_sent = 0;
    scene_->run(10s);
    return player_->packets_sent;
  };
  EXPECT_NEAR(packets_in_ten_seconds(RECKON_SEND_FIXED), 200, 3);
  EXPECT_LT(packets_in_ten_seconds(RECKON_SEND_AS_CONFIGURED), 20);
}

TEST_F(CApi, SaysWhenItHasLostTouchWithItsZone) {
  join();
  EXPECT_EQ(ZoneId{player_->state().zone}, scene_->zone);
  EXPECT_EQ(player_->state().resuming, 0);
  player_->lose_down = 1'000'000;
  scene_->run(2s);
  EXPECT_EQ(player_->state().resuming, 1);
  player_->lose_down = 0;
  scene_->run(3s);
  EXPECT_EQ(player_->state().resuming, 0);
  EXPECT_EQ(player_->state().status, RECKON_STATUS_PLAYING);
}

TEST_F(CApi, PlaysWithAServerThatHasAddedAField) {
  join(test_game_with_armour());
  EXPECT_EQ(own("health"), arena::kFullHealth);
  EXPECT_EQ(own("position.y"), 30);
}

TEST_F(CApi, AnotherGameOrVersionIsRefusedWithAReasonForThePlayer) {
  ServerGame game = test_game();
  game.definition.version = 2;
  join(game);
  EXPECT_EQ(player_->state().status, RECKON_STATUS_ENDED);
  EXPECT_EQ(end_reason(), "This server runs version 2 of the game, and the client is version 1.");
  game.definition.name = "ships";
  join(game);
  EXPECT_EQ(end_reason(), "This server runs another game: ships.");
  EXPECT_EQ(end_code(), RECKON_END_INCOMPATIBLE);
}

TEST_F(CApi, BeforeAndAfterPlayThereIsNothingToRead) {
  connect();
  reckon_entity entity{sizeof entity};
  EXPECT_EQ(reckon_get_self(client_, &entity), RECKON_ERROR_NOT_PLAYING);
  EXPECT_EQ(reckon_send_command(client_, 0, 0, nullptr), RECKON_ERROR_NOT_PLAYING);
  EXPECT_EQ(end_reason(), "");
  scene_->run(2s);
  const EntityId was = id();
  EXPECT_EQ(reckon_disconnect(client_), RECKON_OK);
  EXPECT_EQ(reckon_get_other(client_, 0, &entity), RECKON_ERROR_NOT_PLAYING);
  EXPECT_EQ(end_reason(), "The player left.");
  scene_->run(300ms);
  EXPECT_EQ(scene_->simulation().entities().find(was), nullptr);
}

TEST_F(CApi, AMessageSentJustBeforeLeavingArrivesThoughItsFirstCopyIsLost) {
  join();
  int heard = 0;
  script().on_message = [&](ZoneAccess&, std::span<const uint8_t>) { ++heard; };
  EXPECT_EQ(end_code(), RECKON_END_NONE);
  ASSERT_EQ(reckon_send_message(client_, "bye", 3), RECKON_OK);
  player_->lose_up = 1;
  ASSERT_EQ(reckon_disconnect(client_), RECKON_OK);
  EXPECT_EQ(end_code(), RECKON_END_LEFT);
  uint32_t leaving = 0;
  const auto has_left = [&] { return reckon_is_leaving(client_, &leaving) == RECKON_OK && leaving == 0; };
  EXPECT_FALSE(has_left());
  EXPECT_LT(scene_->run_until(has_left), 1s);
  EXPECT_EQ(heard, 1);
  EXPECT_EQ(scene_->simulation().player_count(), 0);
}

TEST_F(CApi, NullAndStaleHandlesAreErrorsInEveryCall) {
  join();
  ASSERT_EQ(reckon_destroy(client_), RECKON_OK);
  reckon_address address{sizeof address, 4};
  reckon_state state{sizeof state};
  reckon_entity entity{sizeof entity};
  reckon_event event{sizeof event};
  reckon_link link{sizeof link};
  reckon_options options{sizeof options};
  const uint8_t* data = nullptr;
  const char* text = nullptr;
  uint32_t size = 0;
  double value = 0;
  for (const reckon_client bad : {0U, client_, client_ + 1, UINT32_MAX}) {
    const std::vector results = {reckon_update(bad),
                                 reckon_receive(bad, &address, "", 0, 0),
                                 reckon_advance(bad, 0),
                                 reckon_next_datagram(bad, &address, &data, &size),
                                 reckon_get_server_url(bad, &address, &text),
                                 reckon_disconnect(bad),
                                 reckon_destroy(bad),
                                 reckon_get_state(bad, &state),
                                 reckon_get_end_reason(bad, &text),
                                 reckon_get_end_code(bad, nullptr),
                                 reckon_is_leaving(bad, nullptr),
                                 reckon_set_input(bad, 1, 0),
                                 reckon_send_command(bad, 0, 0, &size),
                                 reckon_get_cooldown_seconds(bad, 0, &value),
                                 reckon_send_message(bad, "", 0),
                                 reckon_get_self(bad, &entity),
                                 reckon_get_other(bad, 0, &entity),
                                 reckon_read_self(bad, 1, &value),
                                 reckon_read_other(bad, 0, 1, &value),
                                 reckon_read_shared(bad, 1, &value),
                                 reckon_get_name(bad, 1, &text),
                                 reckon_get_setting(bad, "", &text),
                                 reckon_next_event(bad, &event, &data),
                                 reckon_get_link(bad, &link),
                                 reckon_get_options(bad, &options),
                                 reckon_set_options(bad, &options)};
    EXPECT_THAT(results, ::testing::Each(RECKON_ERROR_HANDLE));
  }
}

TEST_F(CApi, AHandleStaysStaleWhenItsPlaceIsUsedAgainAndTheTableHasALimit) {
  connect();
  reckon_destroy(client_);
  const TokenBytes bytes = token();
  std::vector<reckon_client> all;
  reckon_client made = 0;
  while (all.size() < 5000 && reckon_create(bytes.data(), bytes.size(), 0, &made) == RECKON_OK) all.push_back(made);
  EXPECT_EQ(all.size(), 4096);
  EXPECT_EQ(reckon_create(bytes.data(), bytes.size(), 0, &made), RECKON_ERROR_FULL);
  EXPECT_EQ(reckon_advance(client_, 0), RECKON_ERROR_HANDLE);
  for (const reckon_client each : all) ASSERT_EQ(reckon_destroy(each), RECKON_OK);
}

TEST_F(CApi, ClientsComeAndGoOnSeveralThreads) {
  connect();
  const auto churn = [bytes = token()] {
    for (int round = 0; round < 3000; ++round) {
      reckon_client own = 0;
      ASSERT_EQ(reckon_create(bytes.data(), bytes.size(), 0, &own), RECKON_OK);
      ASSERT_EQ(reckon_destroy(own), RECKON_OK);
      ASSERT_EQ(reckon_destroy(own), RECKON_ERROR_HANDLE);
    }
  };
  const std::array threads = {std::jthread(churn), std::jthread(churn), std::jthread(churn)};
}

TEST_F(CApi, BadArgumentsAreErrorsAndPlayGoesOn) {
  join();
  const reckon_field move = c_field(RECKON_KIND_INPUT, "move_x");
  const reckon_field health = c_field(RECKON_KIND_PLAYER, "health");
  reckon_address address{sizeof address, 5};
  reckon_entity unsized{};
  const std::vector results = {reckon_set_input(client_, move, NAN),
                               reckon_advance(client_, INFINITY),
                               reckon_receive(client_, &address, "x", 1, 0),
                               reckon_receive(client_, nullptr, "x", 1, 0),
                               reckon_get_self(client_, &unsized),
                               reckon_get_self(client_, nullptr),
                               reckon_get_state(client_, nullptr),
                               reckon_read_self(client_, health, nullptr),
                               reckon_send_message(client_, nullptr, 1),
                               reckon_next_event(client_, nullptr, nullptr),
                               reckon_set_options(client_, nullptr),
                               reckon_get_setting(client_, nullptr, nullptr),
                               reckon_get_cooldown_seconds(client_, 0, nullptr),
                               reckon_find_field(0, nullptr, nullptr),
                               reckon_create(nullptr, 0, 0, nullptr)};
  EXPECT_THAT(results, ::testing::Each(RECKON_ERROR_ARGUMENT));
  EXPECT_EQ(reckon_set_input(client_, health, 1), RECKON_ERROR_NOT_FOUND);
  EXPECT_EQ(reckon_send_command(client_, 256, 0, nullptr), RECKON_ERROR_NOT_FOUND);
  EXPECT_EQ(reckon_update(client_), RECKON_ERROR_TRANSPORT);
  press("move_x", 1e300);
  scene_->run(500ms);
  EXPECT_EQ(own("velocity.x"), 25);
}

TEST_F(CApi, TimesFromAnotherClockNeitherHangNorCrash) {
  for (const double error_s : {-3.9e9, -1e6, -100.0, 100.0, 1e6, 2e9}) {
    for (const bool in_arrivals : {false, true}) {
      join();
      press("move_x", 1);
      (in_arrivals ? player_->arrival_error_s : player_->frame_error_s) = error_s;
      scene_->run(2s);
      player_->arrival_error_s = player_->frame_error_s = 0;
      scene_->run(2s);
      if (player_->state().status == RECKON_STATUS_ENDED) continue;
      EXPECT_TRUE(std::isfinite(self().position[0])) << error_s;
    }
  }
  EXPECT_EQ(reckon_advance(client_, 4e9), RECKON_ERROR_ARGUMENT);
}

TEST_F(CApi, ADatagramOfAnySizeIsNoError) {
  join();
  reckon_address server{sizeof server};
  const uint8_t* data = nullptr;
  uint32_t sent_size = 0;
  press("jump", 1);
  reckon_advance(client_, player_->now() + 0.04);
  ASSERT_EQ(reckon_next_datagram(client_, &server, &data, &sent_size), RECKON_OK);
  const std::vector<uint8_t> junk(100'000, data[0]);
  for (const uint32_t size : {0, 1, 1200, 1201, 100'000}) {
    EXPECT_EQ(reckon_receive(client_, &server, junk.data(), size, player_->now()), RECKON_OK);
  }
  scene_->run(1s);
  EXPECT_EQ(player_->state().status, RECKON_STATUS_PLAYING);
}

TEST_F(CApi, NullPointersAndWildSizesAreErrors) {
  join();
  scene_->add({30, 30, 0});
  reckon_address address{sizeof address, 4};
  reckon_field_info info{sizeof info};
  reckon_state oversized{1025};
  const char* text = nullptr;
  uint32_t number = 0;
  uint64_t hash = 0;
  char report = 0;
  const std::vector results = {reckon_get_game(nullptr, &number),
                               reckon_get_game(&text, nullptr),
                               reckon_find_kind("player", nullptr),
                               reckon_find_command(nullptr, &number),
                               reckon_get_field(0, &info, nullptr),
                               reckon_get_field(0, nullptr, &text),
                               reckon_check_determinism(nullptr, 1, &hash, &report, 1),
                               reckon_check_determinism("", 0, &hash, &report, 0),
                               reckon_create(nullptr, 2048, 0, &number),
                               reckon_create("", 0, NAN, &number),
                               reckon_receive(client_, &address, nullptr, 1, 0),
                               reckon_next_datagram(client_, &address, nullptr, &number),
                               reckon_get_server_url(client_, &address, nullptr),
                               reckon_get_server_url(client_, nullptr, &text),
                               reckon_get_state(client_, &oversized),
                               reckon_get_end_reason(client_, nullptr),
                               reckon_get_end_code(client_, nullptr),
                               reckon_is_leaving(client_, nullptr),
                               reckon_get_other(client_, 0, nullptr),
                               reckon_read_other(client_, 0, 1, nullptr),
                               reckon_read_shared(client_, 1, nullptr),
                               reckon_get_name(client_, 1, nullptr),
                               reckon_get_link(client_, nullptr),
                               reckon_get_options(client_, nullptr)};
  EXPECT_THAT(results, ::testing::Each(RECKON_ERROR_ARGUMENT));
}

TEST_F(CApi, AProgramBuiltForALaterHeaderGetsZeroInTheMembersThatThisLibraryLacks) {
  join();
  struct {
    reckon_entity entity{sizeof(reckon_entity) + 4};
    uint32_t later = 7;
    uint32_t beyond = 7;
  } larger;
  ASSERT_EQ(reckon_get_self(client_, &larger.entity), RECKON_OK);
  EXPECT_EQ(larger.entity.position[1], 30);
  EXPECT_EQ(larger.later, 0);
  EXPECT_EQ(larger.beyond, 7);
}

TEST_F(CApi, ATokenIsItsBytesOrTheirBase64AndNothingElse) {
  connect();
  const auto create = [](const std::string& text) {
    reckon_client made = 1;
    const reckon_result result = reckon_create(text.data(), text.size(), 0, &made);
    EXPECT_EQ(reckon_destroy(made) == RECKON_OK, result == RECKON_OK);
    return result;
  };
  const std::string text = to_base64(token());
  EXPECT_EQ(create(text + "\r\n"), RECKON_OK);
  for (const std::string& bad :
       {std::string(), text.substr(4), '"' + text + '"', std::string(2048, 'x'), text + text}) {
    EXPECT_EQ(create(bad), RECKON_ERROR_TOKEN);
  }
}

TEST_F(CApi, DatagramsThatAreNeverTakenDoNotPileUp) {
  join();
  for (int frame = 0; frame < 200; ++frame) {
    press("jump", 1);
    reckon_advance(client_, player_->now() + frame / 30.0);
  }
  reckon_address to{sizeof to};
  const uint8_t* data = nullptr;
  int waiting = 0;
  for (uint32_t size = 0; reckon_next_datagram(client_, &to, &data, &size) == RECKON_OK;) ++waiting;
  EXPECT_EQ(waiting, 64);
}

TEST_F(CApi, AnExceptionInTheGameEndsTheClientAndDoesNotCross) {
  join();
  c_step_throws = true;
  EXPECT_EQ(reckon_advance(client_, player_->now() + 0.1), RECKON_ERROR_INTERNAL);
  c_step_throws = false;
  EXPECT_EQ(reckon_advance(client_, player_->now() + 0.2), RECKON_ERROR_INTERNAL);
  EXPECT_EQ(player_->state().status, RECKON_STATUS_ENDED);
  EXPECT_EQ(end_reason(), "The game ran into an error.");
  EXPECT_EQ(end_code(), RECKON_END_CLIENT_FAULT);
  EXPECT_EQ(reckon_destroy(client_), RECKON_OK);
}

TEST_F(CApi, ComparesItsBuildWithATrace) {
  std::vector<uint8_t> trace;
  const Verdict saved = check_determinism(*make_model(), 1, 1000, trace);
  uint64_t hash = 0;
  std::array<char, 13> report{'?'};
  EXPECT_EQ(reckon_check_determinism(trace.data(), trace.size(), &hash, report.data(), report.size()), RECKON_OK);
  EXPECT_EQ(hash, saved.state_hash);
  EXPECT_STREQ(report.data(), "");
  EXPECT_EQ(reckon_check_determinism(trace.data(), trace.size() - 8, &hash, report.data(), report.size()),
            RECKON_ERROR_ARGUMENT);
  EXPECT_STREQ(report.data(), "the trace is");
}

}  // namespace
}  // namespace reckon::testing

reckon::GameDefinition reckon::game_definition() { return define_game<testing::ThrowingArena>("arena", 1); }
