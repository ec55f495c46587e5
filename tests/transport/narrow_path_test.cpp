#include <gmock/gmock.h>

#include "support/scene.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {
namespace {

class NarrowPath : public ::testing::Test {
 protected:
  /// Six hundred pets, which move in every tick.
  NarrowPath() {
    script().on_tick = [this](ZoneAccess& zone) {
      while (pets_.size() < 600) pets_.push_back(zone.spawn(kPet, State::of(Pet{}), {}));
      for (const EntityId id : pets_)
        zone.edit<Pet>(id, [&](Pet& pet) { pet.position = random_.point_in({{20, 20, 0}, {40, 40, 0}}); });
    };
  }

  TestPlayer& join(size_t path_bytes) {
    TestPlayer& player = scene_.connect(test_game().definition, PlayerId{1});
    player.path_bytes = path_bytes;
    scene_.run_until([&] { return player.client.status() != Client::Status::kConnecting; });
    return player;
  }

  void expect_play(TestPlayer& player, size_t datagram_bytes) {
    ASSERT_EQ(player.client.status(), Client::Status::kPlaying) << player.client.end_reason();
    player.bytes_received = 0;
    ASSERT_TRUE(player.client.send_message(std::vector<uint8_t>(8000)));
    const int echoes = player.count(ClientEvent::Type::kMessage);
    scene_.run(3s);
    EXPECT_EQ(player.count(ClientEvent::Type::kMessage), echoes + 1);
    EXPECT_EQ(player.client.place_others(player.now()).size(), 600);
    EXPECT_GT(player.bytes_received, 85 * datagram_bytes);
  }

  Scene scene_;
  Random random_{1};
  std::vector<EntityId> pets_;
};

TEST_F(NarrowPath, DatagramsShrinkToFit) {
  TestPlayer& player = join(1150);
  scene_.run(2s);
  expect_play(player, 1050);
}

TEST_F(NarrowPath, TheyFollowAPathThatNarrowsAndWidensDuringPlay) {
  TestPlayer& player = join(1200);
  scene_.run(2s);
  expect_play(player, 1190);
  player.path_bytes = 1100;
  scene_.run(4s);
  expect_play(player, 1050);
  player.path_bytes = 800;
  scene_.run(4s);
  expect_play(player, 520);
  player.path_bytes = 1200;
  scene_.run(10s);
  expect_play(player, 1190);
}

TEST(NarrowHandshake, TheReasonSaysSo) {
  Scene scene;
  TestPlayer& player = scene.connect(test_game().definition, PlayerId{1}, "rtt=100ms,loss=5%");
  player.path_bytes = 1000;
  scene.run(8s);
  EXPECT_EQ(player.client.end_code(), EndCode::kNarrowPath);
  EXPECT_THAT(player.client.end_reason(), ::testing::HasSubstr("too narrow"));
}

TEST(NarrowHandshake, ThePathIsNotBlamedForATokenThatIsRefused) {
  Scene scene;
  const TokenBytes token = scene.network.token_for(scene.zone, PlayerId{1});
  TestPlayer first(scene.network, test_game().definition, token, "rtt=20ms", 1);
  scene.run(1s);
  TestPlayer second(scene.network, test_game().definition, token, "rtt=20ms", 2);
  scene.run(11s);
  EXPECT_EQ(second.client.end_code(), EndCode::kNoAnswer);
}

TEST(NarrowHandshake, OnlyTheHolderOfAGoodTokenHasAProbeAnswered) {
  struct Answers final : DatagramSink {
    void send(const Address& /*to*/, Bytes datagram) override { sizes.push_back(datagram.size()); }
    std::vector<size_t> sizes;
  } answers;
  SeededEntropy entropy(1);
  const std::vector<Key> keys = {Key{1}};
  const Address server{{127, 0, 0, 1}, 1, Address::Family::kIpv4};
  const auto answer = [&](const Key& minted_with, uint64_t unix_s) {
    const TokenBytes token = mint_token({1, 100, 30, 10, {server}}, minted_with, sodium_cipher(), entropy);
    DatagramBuffer buffer;
    return answer_probe({}, PathProbe().write(buffer, parse_token(token).value()), keys, unix_s, sodium_cipher(),
                        answers);
  };
  EXPECT_EQ(answer(Key{2}, 100), Rejection::kTokenInvalid);
  EXPECT_EQ(answer(Key{1}, 130), Rejection::kTokenExpired);
  EXPECT_EQ(answer(Key{1}, 100), std::nullopt);
  EXPECT_THAT(answers.sizes, ::testing::ElementsAre(18));
}

}  // namespace
}  // namespace reckon::testing
