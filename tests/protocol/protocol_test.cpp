#include <gmock/gmock.h>

#include "support/scene.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;

std::vector<InputCodes> random_inputs(const Layout& layout, Random& random, size_t count) {
  std::vector<InputCodes> inputs(count);
  arena::Controls controls;
  for (InputCodes& codes : inputs) {
    if (random.chance(0.6)) {
      controls = {random.between(-2, 2),
                  random.between(-1, 1),
                  {random.between(-400, 400), random.between(-90, 90)},
                  random.chance(0.1)};
    }
    codes = to_codes(layout, Input::of(controls));
  }
  return inputs;
}

TEST(InputCodec, TheNewestInputsThatFitReadBackExactly) {
  const auto model = make_model();
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::vector<InputCodes> inputs = random_inputs(model->input(), random, 1 + random.below(200));
    const Tick newest{static_cast<int64_t>(random.below(1'000'000)) + 1000};
    std::array<uint8_t, 1000> buffer{};
    BitWriter writer(buffer);
    write_inputs(writer, model->input(), true, newest, inputs);
    BitReader reader(writer.written());
    InputBatch batch;
    ASSERT_TRUE(read_inputs(reader, model->input(), newest - 300, batch)) << seed;
    EXPECT_TRUE(batch.wants_state);
    EXPECT_EQ(batch.last(), newest);
    EXPECT_GE(batch.inputs.size(), std::min<size_t>(inputs.size(), 60));
    EXPECT_TRUE(std::ranges::equal(batch.inputs, std::span(inputs).last(batch.inputs.size()))) << seed;
    EXPECT_EQ(to_codes(model->input(), from_codes(model->input(), inputs[0])), inputs[0]);
  }
}

TEST(InputCodec, NoBytesGiveAnInputOutsideItsDeclaredRange) {
  const auto model = make_model();
  SeededEntropy entropy(1);
  int accepted = 0;
  for (int attempt = 0; attempt < 20000; ++attempt) {
    const auto bytes = entropy.draw<std::array<uint8_t, 48>>();
    BitReader reader(bytes);
    InputBatch batch;
    if (!read_inputs(reader, model->input(), {1000}, batch)) continue;
    for (const InputCodes& codes : batch.inputs) {
      ++accepted;
      const auto controls = from_codes(model->input(), codes).as<arena::Controls>();
      ASSERT_LE(std::max(std::abs(controls.move_x), std::abs(controls.move_y)), 1);
      ASSERT_LE(std::abs(controls.aim.pitch), 90);
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(SegmentCodec, AnyMotionWithinReachReadsBackAsPackedAtAnyRadiusAndAge) {
  Random random(1);
  for (const double radius : {1.0, 20.0, 50.0, 300.0, 4096.0}) {
    const auto model = make_model({{"world.size_m", std::array{9000.0, 9000.0}}, {"world.view_radius_m", radius}});
    for (int i = 0; i < 4000; ++i) {
      const auto detail = static_cast<Detail>(i % 2);
      const SegmentFormat& format = model->format(KindId::kPlayer, detail);
      ASSERT_GT(format.reach_m(), radius * 1.1);
      const auto age = static_cast<int64_t>(random.below(kMaxAge + 1));
      const Vec3 origin = random.point_in({{}, {9000, 9000, 0}});
      const Vec3 reach{format.reach_m() - 0.3F, format.reach_m() - 0.3F, 0};
      const Vec3 velocity = random.point_in({{-25, -25, 0}, {25, 25, 0}});
      const Vec3 start = random.point_in({origin - reach, origin + reach}) - velocity * (static_cast<float>(age) / 30);
      const Motion exact{start + Vec3{0, 0, random.chance(0.5) ? 0 : random.between(0, 10)},
                         velocity,
                         {random.between(-180, 180), random.between(-90, 90)}};

      Motion rounded = exact;
      std::array<uint8_t, 32> buffer{};
      BitWriter writer(buffer);
      pack_motion(detail, age, format.pack(rounded)).write(writer);
      BitReader reader(buffer);
      const Segment read = read_motion(reader, *model, KindId::kPlayer, {500}, origin);
      ASSERT_EQ(read.start, Tick{500} - age);
      ASSERT_EQ(read.motion.position, rounded.position) << radius;
      ASSERT_EQ(read.motion.velocity, rounded.velocity);
      ASSERT_LT(turn_between(read.motion.aim, rounded.aim), 1e-3);
      ASSERT_LT(distance(rounded.position, exact.position), format.tolerance_m());
      ASSERT_LT(turn_between(rounded.aim, exact.aim), format.tolerance_deg());
    }
  }
}

TEST(TickRate, EveryTickIsDueExactlyAtItsOwnTime) {
  for (const int hz : {10, 30, 60, 127, 128}) {
    const TickRate rate(hz);
    for (Tick tick{int64_t{1'800'000'000} * hz}; tick.count % 1000 != 999; ++tick) {
      ASSERT_EQ(rate.tick_at(rate.time_of(tick)), tick);
      ASSERT_EQ(rate.tick_at(rate.time_of(tick) - 1ns), tick - 1);
    }
  }
}

TEST(Stage, RemembersTheSharedStateAsFarBackAsAReplayGoesHoweverOftenItChanges) {
  Stage stage(make_model());
  for (int64_t tick = 1; tick <= 1000; ++tick) stage.set_shared({tick}, State::of(Gate{tick % 7 == 0}));
  for (int64_t tick = 910; tick <= 1000; ++tick)
    EXPECT_EQ(stage.world({tick}).shared->as<Gate>().closed, tick % 7 == 0);
}

TEST(Model, NamesTheKeyOfAWrongSetting) {
  const auto error_for = [](const SettingValues& settings) {
    return Model::create(test_game().definition, settings).error().message;
  };
  EXPECT_EQ(error_for({{"world.tick_rate_hz", 500.0}}),
            "world.tick_rate_hz must be a whole number from 10 to 128, not 500");
  EXPECT_THAT(error_for({{"send.policy", "eager"}}), HasSubstr(R"(send.policy must be one of "bounded")"));
  EXPECT_THAT(error_for({{"send.presume", 1.0}}), HasSubstr("send.presume must be true or false"));
  EXPECT_THAT(error_for({{"world.grid", std::array{1.5, 1.0}}}), HasSubstr("world.grid"));
  EXPECT_EQ(error_for({{"game.gravity", 3.0}}), "game.gravity is not a known setting");
}

TEST(Model, RefusesASchemaThatWouldGoWrongLater) {
  struct Thing {
    Vec3 position;
    int32_t forgotten = 0;
  };
  Schema schema;
  schema.input<arena::Controls>().move(1, "x", &arena::Controls::move_x, {-1, 1, 0.1});
  EXPECT_THAT(check_schema(schema)->message, HasSubstr("no player"));
  auto player = schema.player<Thing>().position(1, &Thing::position, {0, 1, 0.1});
  EXPECT_EQ(check_schema(schema), std::nullopt);
  EXPECT_EQ(check_coverage(schema)->message, "player has an undeclared member at byte 12");
  schema.command(CommandId{1}, "fire", CooldownGroup{3});
  EXPECT_THAT(check_schema(schema)->message, HasSubstr("no declared cooldown group"));
  player.integer(1, "forgotten", &Thing::forgotten, {0, 9});
  EXPECT_THAT(check_schema(schema)->message, HasSubstr("player.forgotten uses id 1 a second time"));
}

TEST(Model, ADamagedDescriptionIsRefusedOrUsableButNeverHarmful) {
  const auto model = make_model();
  Random random(1);
  int refused = 0;
  for (int attempt = 0; attempt < 3000; ++attempt) {
    std::vector<uint8_t> bytes(model->description().begin(), model->description().end());
    bytes[random.below(bytes.size())] ^= 1 << random.below(8);
    const auto described = Model::from_description(test_game().definition, bytes);
    refused += described ? 0 : 1;
    if (!described) continue;
    BitReader junk(bytes);
    EXPECT_TRUE(std::isfinite(read_motion(junk, **described, KindId::kPlayer, {}, {}).motion.position.x));
  }
  EXPECT_GT(refused, 300);
}

TEST(Compatibility, BuildsThatDifferByAFieldPlayTogetherEitherWay) {
  for (const bool server_is_newer : {true, false}) {
    Scene scene({}, server_is_newer ? test_game_with_armour() : test_game());
    TestPlayer& older = scene.add({10, 10, 0});
    TestPlayer& newer = scene.connect(test_game_with_armour().definition, PlayerId{50});
    scene.run(1s);
    scene.in_zone([&](ZoneAccess& zone) {
      for (const EntityId id : {older.client.entity(), newer.client.entity()}) {
        State state = zone.find(id)->state;
        state.put(offsetof(arena::Player, health), 55);
        if (server_is_newer) state.put(kArmourOffset, 7);
        zone.set(id, state);
      }
    });
    older.run({3, 2, 0});
    scene.run(3s);
    EXPECT_EQ(older.predicted().health, 55);
    EXPECT_EQ(older.client.corrections().count, 0);
    EXPECT_EQ(newer.client.prediction().state().get<int32_t>(kArmourOffset), server_is_newer ? 7 : 0);
    scene.in_zone([&](ZoneAccess& zone) { zone.teleport(newer.client.entity(), {20, 20, 0}); });
    scene.run(1s);
    EXPECT_EQ(older.sees(newer.client.entity())->state->as<arena::Player>().health, 55);
    EXPECT_EQ(newer.sees(older.client.entity())->state->get<int32_t>(kArmourOffset), server_is_newer ? 7 : 0);
  }
}

TEST(Compatibility, AClientOfAnotherGameOrVersionIsToldWhy) {
  Scene scene;
  GameDefinition other = test_game().definition;
  other.version = 2;
  TestPlayer& player = scene.connect(other, PlayerId{70});
  EXPECT_THAT(scene.add_raw({kProtocolVersion, "chess", 1}).farewell, HasSubstr("another game: arena"));
  EXPECT_THAT(scene.add_raw({kProtocolVersion + 1, "arena", 1}).farewell, HasSubstr("speaks protocol 1"));
  EXPECT_EQ(player.client.end_reason(), "This server runs version 1 of the game, and the client is version 2.");
  EXPECT_EQ(scene.simulation().player_count(), 0);
}

}  // namespace
}  // namespace reckon::testing
