// What a client can and cannot get by speaking to the lobby for itself.
#include <gmock/gmock.h>

#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

/// One connection from a port of its own, which says only what the test tells it to.
class Caller final : private DatagramSink {
 public:
  Caller(Cluster& cluster, Bytes token)
      : cluster_(cluster),
        address_{{198, 51, 100, 1}, static_cast<uint16_t>(cluster.strangers.size() + 1), Address::Family::kIpv4},
        connection(token, cluster.cipher(), *this, cluster.now()) {
    cluster.strangers.emplace_back(address_, [this](const Address& from, Bytes datagram) { take(from, datagram); });
  }

  void say(const auto& message) {
    send_in_lobby(message, [&](Bytes payload) { connection.send(payload, cluster_.now()); });
  }

  std::optional<Takeover> takeover;
  std::string turned_away;
  std::optional<TokenBytes> token;

 private:
  void send(const Address& to, Bytes datagram) override { cluster_.carry(address_, to, datagram); }

  void take(const Address& from, Bytes datagram) {
    BitReader bits(connection.receive(from, datagram, cluster_.now()));
    const PayloadStart start = PayloadStart::read(bits);
    if (start.kind == PayloadKind::kTakeover) decode(bits, takeover.emplace());
    if (start.kind != PayloadKind::kLobby) return;
    if (Turnaway why; start.tag == static_cast<uint8_t>(LobbyType::kTurnaway) && decode(bits, why))
      turned_away = why.reason;
    if (RedirectPart part; start.tag == static_cast<uint8_t>(LobbyType::kRedirectPart) && decode(bits, part)) {
      if (part.index == 0) parts_.clear();
      parts_.insert(parts_.end(), part.bytes.begin(), part.bytes.end());
      BitReader whole(parts_);
      if (ResumeToken given; decode(whole, given)) token = given.padded_token();
    }
  }

  Cluster& cluster_;
  Address address_;
  std::vector<uint8_t> parts_;

 public:
  Connection connection;
};

class Lobby : public ::testing::Test {
 protected:
  Lobby() {
    cluster_.on_step = [this] {
      for (Caller& caller : callers_) caller.connection.update(cluster_.now());
    };
  }

  Caller& call(Bytes token, ZoneId zone) {
    Caller& caller = callers_.emplace_back(cluster_, token);
    cluster_.run(50ms);
    greet(caller, zone);
    return caller;
  }
  Caller& join(const std::string& name) { return call(bytes_of(cluster_.token_for(name, world_zone(0, 0))), {}); }

  /// As one that has been to another server, and holds no token.
  void greet(Caller& caller, ZoneId zone) {
    caller.say(Hello{kProtocolVersion, "arena", 1, zone, next_term(0, cluster_.now() + 1s), 1});
    cluster_.run(1100ms);
  }

  Host& host() { return cluster_.servers.front().node->host(); }
  int players() {
    int count = 0;
    for (const auto& [id, hosted] : host().zones()) count += hosted->simulation().player_count();
    return count;
  }

  Cluster cluster_{{{"world.grid", std::array{2.0, 1.0}}}, 1};
  std::list<Caller> callers_;
};

TEST_F(Lobby, OneJoinHoldsOnePlayerAndNoMoreThanTwoConnections) {
  Caller* latest = &join("ann");
  greet(*latest, {});
  for (uint32_t round = 0; round < 8; ++round) {
    ASSERT_TRUE(latest->token);
    latest = &call(*latest->token, world_zone(0, round % 2));
    ASSERT_TRUE(latest->takeover);
    EXPECT_EQ(players(), 1);
  }
  cluster_.run(2s);
  EXPECT_LE(host().port().connection_count(), 2);
}

TEST_F(Lobby, TradingEachResumeTokenForAnotherIsLimitedForThePlayerAndNotTheConnection) {
  Caller* latest = &join("ann");
  greet(*latest, {});
  const Time start = cluster_.now();
  int tokens = 0;
  for (; latest->token && tokens < 200; ++tokens) {
    latest = &callers_.emplace_back(cluster_, *latest->token);
    cluster_.run(50ms);
    latest->say(Hello{kProtocolVersion, "arena", 1, world_zone(0, 0)});
    cluster_.run(50ms);
  }
  EXPECT_GT(tokens, 30);
  EXPECT_LE(tokens, 33 + 2 * to_seconds(cluster_.now() - start));
}

TEST_F(Lobby, ResumeTokensCannotBeTradedForEverWithoutASession) {
  const Admission admission{world_zone(0, 0), PlayerId{1}, "ann", 0, unix_ms(cluster_.now())};
  EXPECT_TRUE(host().tokens().allows_in_lobby(admission, cluster_.now() + 29min));
  EXPECT_FALSE(host().tokens().allows_in_lobby(admission, cluster_.now() + 31min));
}

TEST_F(Lobby, KeepAlivesAloneHoldNoPlace) {
  callers_.emplace_back(cluster_, bytes_of(cluster_.token_for("ann", world_zone(0, 0))));
  cluster_.run(4min);
  EXPECT_EQ(host().port().connection_count(), 1);
  cluster_.run(61s);
  EXPECT_EQ(host().port().connection_count(), 0);
}

TEST_F(Lobby, ANewcomerCannotChooseItsZone) {
  const Caller& caller = call(bytes_of(cluster_.token_for("ann", world_zone(0, 0))), world_zone(0, 1));
  EXPECT_EQ(caller.takeover.value().zone, world_zone(0, 0));
}

TEST_F(Lobby, AResumeTokenAdmitsOnlyItsOwnPlayerToItsOwnInstance) {
  const ZoneId match = cluster_.start_match();
  const ClusterPlayer& bob = cluster_.add({}, "rtt=20ms", match);
  Caller& ann = join("ann");
  greet(ann, {});
  EXPECT_EQ(call(ann.token.value(), match).takeover.value().zone, world_zone(0, 0));
  EXPECT_EQ(host().find(match)->simulation().player_count(), 1);
  EXPECT_EQ(bob.moves + bob.recoveries, 0);
}

TEST_F(Lobby, APlayerThatHasLeftCannotComeBackOnAResumeTokenOrHoldAPlace) {
  Caller& ann = join("ann");
  greet(ann, {});
  ann.say(Goodbye{});
  EXPECT_EQ(call(ann.token.value(), world_zone(0, 0)).turned_away, "The player left.");
  cluster_.run(2s);
  EXPECT_EQ(players(), 0);
  EXPECT_EQ(host().port().connection_count(), 0);
}

}  // namespace
}  // namespace reckon::testing
