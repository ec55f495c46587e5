#include <gtest/gtest.h>

#include <set>

#include "lab/network/virtual_network.h"
#include "transport/connection.h"
#include "transport/sodium_cipher.h"

namespace reckon {
namespace {

constexpr Address kServerV4{{127, 0, 0, 1}, 7410, Address::Family::kIpv4};
constexpr Address kServerV6{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 7410, Address::Family::kIpv6};
constexpr Address kAlice{{127, 0, 0, 2}, 1000, Address::Family::kIpv4};
constexpr Address kMallory{{127, 0, 0, 3}, 1000, Address::Family::kIpv4};
constexpr uint64_t kUnixStart = 1'800'000'000;
using Packet = std::vector<uint8_t>;

struct Outbox final : DatagramSink {
  void send(const Address& to, Bytes datagram) override {
    sent.emplace_back(to, Packet(datagram.begin(), datagram.end()));
  }
  std::vector<std::pair<Address, Packet>> sent;
};

/// The real cipher, which also notes each key and nonce that it seals with.
struct WatchfulCipher final : Cipher {
  void seal(MutableBytes sealed, Bytes plain, Bytes associated, Bytes nonce, const Key& key) const override {
    reused += used.emplace(key, Packet(nonce.begin(), nonce.end())).second ? 0 : 1;
    sodium_cipher().seal(sealed, plain, associated, nonce, key);
  }
  [[nodiscard]] bool open(MutableBytes plain, Bytes sealed, Bytes associated, Bytes nonce,
                          const Key& key) const override {
    return sodium_cipher().open(plain, sealed, associated, nonce, key);
  }
  mutable std::set<std::pair<Key, Packet>> used;
  mutable int reused = 0;
};

class Handshake : public ::testing::Test, public Listener::Events {
 protected:
  Handshake() { start_server(kServerV4); }

  void start_server(const Address& address, uint32_t slots = 8) {
    listening_ = address;
    server_.emplace(Listener::Config{{address}, {entropy_.draw<Key>(), key_}, slots}, cipher_, entropy_, *this,
                    from_server_);
    server_->update(now_, unix_s());
  }

  TokenBytes token(std::vector<Address> servers = {kServerV4}) {
    return mint_token({++last_client_id_, unix_s(), 30, 5, std::move(servers), {42}}, key_, cipher_, entropy_);
  }

  Connection& connect(Bytes bytes) { return client_.emplace(bytes, cipher_, from_client_, now_); }

  void run(Duration duration, const Address& client_address = kAlice) {
    for (const Time end = now_ + duration; now_ < end; now_ += 10ms) {
      client_->update(now_);
      for (auto& [to, datagram] : std::exchange(from_client_.sent, {})) {
        if (to != listening_) continue;
        const std::optional<Rejection> rejection = server_->receive(client_address, datagram, now_);
        if (datagram.front() != kProbePrefix) last_rejection_ = rejection;
        overheard_.push_back(std::move(datagram));
      }
      server_->update(now_, unix_s());
      for (const auto& [to, datagram] : std::exchange(from_server_.sent, {})) {
        if (to == client_address) client_->receive(listening_, datagram, now_);
      }
    }
  }

  std::optional<Rejection> refuses(const UserData& /*user_data*/) override { return std::nullopt; }
  void on_connected(ConnectionId /*connection*/, const UserData& user_data, Time /*now*/) override {
    user_data_ = user_data;
  }
  std::optional<Rejection> on_payload(ConnectionId /*connection*/, Bytes payload, Time /*now*/) override {
    payloads_.emplace_back(payload.begin(), payload.end());
    return std::nullopt;
  }
  void on_disconnected(ConnectionId /*connection*/, bool timed_out) override { timed_out_ = timed_out; }
  [[nodiscard]] uint64_t unix_s() const { return kUnixStart + now_.time_since_epoch() / 1s; }

  Time now_;
  SeededEntropy entropy_{1};
  Key key_ = entropy_.draw<Key>();
  WatchfulCipher cipher_;
  Outbox from_server_;
  Outbox from_client_;
  Address listening_;
  std::optional<Listener> server_;
  std::optional<Connection> client_;
  uint64_t last_client_id_ = 0;
  std::vector<Packet> overheard_;
  std::vector<Packet> payloads_;
  std::optional<Rejection> last_rejection_;
  std::optional<bool> timed_out_;
  UserData user_data_{};
};

TEST_F(Handshake, ConnectsCarriesPayloadsAndSaysGoodbye) {
  Connection& client = connect(token());
  run(100ms);
  ASSERT_EQ(client.status(), Connection::Status::kConnected);
  EXPECT_EQ(user_data_[0], 42);
  client.send(Packet(kMaxPayloadBytes, 7), now_);
  run(20s);
  EXPECT_EQ(payloads_, std::vector(1, Packet(kMaxPayloadBytes, 7)));
  ASSERT_EQ(client.status(), Connection::Status::kConnected) << "keep-alives outlast the time-out";
  client.close();
  run(20ms);
  EXPECT_EQ(timed_out_, false);
  EXPECT_EQ(server_->connection_count(), 0);
}

TEST_F(Handshake, SilenceTimesOutBothEnds) {
  Connection& client = connect(token());
  run(100ms);
  for (const Time end = now_ + 6s; now_ < end; now_ += 10ms) {
    client.update(now_);
    server_->update(now_, unix_s());
  }
  EXPECT_EQ(timed_out_, true);
  EXPECT_EQ(client.status(), Connection::Status::kTimedOut);
}

TEST_F(Handshake, ATokenThatListsBothFamiliesConnectsWhicheverListens) {
  for (const Address& listening : {kServerV4, kServerV6}) {
    for (const auto& listed : {std::vector{kServerV4, kServerV6}, std::vector{kServerV6, kServerV4}}) {
      start_server(listening);
      Connection& client = connect(token(listed));
      run(1s);
      EXPECT_EQ(client.status(), Connection::Status::kConnected);
    }
  }
}

TEST_F(Handshake, AnExpiredTokenDoesNotConnect) {
  const TokenBytes old = token();
  now_ += 30s;
  server_->update(now_, unix_s());
  Connection& client = connect(old);
  run(6s);
  EXPECT_EQ(last_rejection_, Rejection::kTokenExpired);
  EXPECT_EQ(client.status(), Connection::Status::kNoAnswer);
}

TEST_F(Handshake, ATokenWithAnyByteOfItsRequestAlteredGetsNoAnswer) {
  connect(token()).update(now_);
  const Packet request = from_client_.sent.front().second;
  for (size_t i = 0; i < request.size(); ++i) {
    Packet altered = request;
    altered[i] ^= 1;
    EXPECT_TRUE(server_->receive(kAlice, altered, now_)) << "byte " << i;
  }
  EXPECT_TRUE(from_server_.sent.empty());
}

TEST_F(Handshake, ATokenForAnotherServerDoesNotConnect) {
  connect(token({kServerV6})).update(now_);
  EXPECT_EQ(server_->receive(kAlice, from_client_.sent.front().second, now_), Rejection::kWrongServer);
}

TEST_F(Handshake, ASecondHandTokenDoesNotConnectEvenAfterItsOwnerHasLeft) {
  const TokenBytes shared = token();
  connect(shared);
  run(100ms);
  client_->close();
  run(20ms);
  for (const Address& address : {kMallory, kAlice}) {
    connect(shared);
    run(1s, address);
    EXPECT_EQ(last_rejection_, Rejection::kTokenReused);
    EXPECT_EQ(server_->connection_count(), 0);
  }
}

TEST_F(Handshake, AFullServerSaysSo) {
  start_server(kServerV4, 1);
  connect(token());
  run(100ms);
  Connection& second = connect(token());
  run(100ms, kMallory);
  EXPECT_EQ(second.status(), Connection::Status::kDenied);
}

TEST_F(Handshake, EachKindOfBadDatagramIsDroppedForItsOwnReason) {
  Connection& client = connect(token());
  run(100ms);
  client.send(Packet{1, 2, 3}, now_);
  const Packet good = from_client_.sent.back().second;
  Packet forged = good;
  forged.back() ^= 1;
  EXPECT_EQ(server_->receive(kAlice, forged, now_), Rejection::kForged);
  EXPECT_EQ(server_->receive(kMallory, forged, now_), Rejection::kUnknownSender);
  EXPECT_EQ(server_->receive(kAlice, Packet(1201, 0x15), now_), Rejection::kOversized);
  EXPECT_EQ(server_->receive(kAlice, Bytes(good).first(10), now_), Rejection::kMalformed);
  EXPECT_EQ(server_->receive(kAlice, {}, now_), Rejection::kMalformed);
  EXPECT_EQ(server_->receive(kAlice, good, now_), std::nullopt) << "none of that used up its sequence number";
  EXPECT_EQ(server_->receive(kAlice, good, now_), Rejection::kReplayed);
  EXPECT_EQ(payloads_.size(), 1);
}

TEST_F(Handshake, NoDatagramIsAnsweredWithMoreBytesThanItHadOrDisturbsAConnection) {
  Connection& client = connect(token());
  run(2s);
  Random random(5);
  for (int i = 0; i < 20000; ++i) {
    Packet datagram = overheard_[random.below(overheard_.size())];
    if (random.chance(0.5)) datagram.resize(random.below(1300), static_cast<uint8_t>(random.next()));
    if (!datagram.empty() && random.chance(0.7)) datagram[random.below(datagram.size())] ^= 1 + random.below(255);
    ASSERT_TRUE(server_->receive(random.chance(0.5) ? kAlice : kMallory, datagram, now_));
    ASSERT_TRUE(from_server_.sent.empty());
  }
  run(1s);
  EXPECT_EQ(client.status(), Connection::Status::kConnected);

  connect(token()).update(now_);
  const Packet request = from_client_.sent.back().second;
  ASSERT_EQ(server_->receive(kMallory, request, now_), std::nullopt);
  ASSERT_EQ(from_server_.sent.size(), 1);
  EXPECT_LT(from_server_.sent.front().second.size(), request.size());
}

TEST_F(Handshake, NoKeyMeetsANonceTwiceWhenTheServerRestartsUnderALiveToken) {
  connect(token({kServerV6, kServerV4}));
  run(3s);
  ASSERT_EQ(client_->status(), Connection::Status::kConnected);
  for (int restart = 0; restart < 20; ++restart) {
    start_server(kServerV4);
    ASSERT_EQ(server_->receive(kAlice, overheard_.front(), now_), std::nullopt) << "it has no memory of the token";
  }
  EXPECT_EQ(cipher_.reused, 0);
}

TEST_F(Handshake, AConnectionMadeAgainAfterARestartUsesFreshServerNonces) {
  const TokenBytes live = token();
  std::set<uint64_t> sequences;
  for (int life = 0; life < 5; ++life) {
    start_server(kServerV4);
    connect(live);
    run(100ms);
    server_->send(ConnectionId{0}, Packet{1}, now_);
    const uint64_t sequence = frame_packet(from_server_.sent.back().second)->sequence;
    EXPECT_LT(sequence, uint64_t{1} << 63) << "the upper half is the handshake's";
    sequences.insert(sequence >> 32);
    from_server_.sent.clear();
  }
  EXPECT_EQ(sequences.size(), 5);
}

TEST(ReplayWindow, PassesEachSequenceOnceUpToTheVeryLast) {
  ReplayWindow window;
  const auto passes = [&](uint64_t sequence) {
    DatagramBuffer sealed;
    DatagramBuffer opened;
    const Bytes datagram = seal_packet(sealed, PacketType::kPayload, sequence, Packet{9}, {}, sodium_cipher());
    return !open_packet(opened, *frame_packet(datagram), window, {}, sodium_cipher()).rejection;
  };
  for (const uint64_t sequence :
       {uint64_t{0}, uint64_t{1000}, uint64_t{745}, UINT64_MAX - 200, UINT64_MAX, UINT64_MAX - 1}) {
    EXPECT_TRUE(passes(sequence)) << sequence;
    EXPECT_FALSE(passes(sequence)) << sequence;
  }
  EXPECT_TRUE(passes(UINT64_MAX - 255));
  EXPECT_FALSE(passes(UINT64_MAX - 256));
}

TEST_F(Handshake, AConnectionFollowsItsClientToAnotherAddress) {
  Connection& client = connect(token());
  run(100ms);
  client.send(Packet{1}, now_);
  run(30ms, kMallory);
  EXPECT_EQ(payloads_.size(), 1);
  EXPECT_TRUE(server_->find(kMallory));
  EXPECT_FALSE(server_->find(kAlice));
  run(20s, kMallory);
  EXPECT_EQ(client.status(), Connection::Status::kConnected);
}

TEST_F(Handshake, AnAddressThatDoesNotAnswerItsCheckIsSentNothingElse) {
  Connection& client = connect(token());
  run(100ms);
  for (int i = 0; i < 10; ++i) {
    client.send(Packet{1}, now_);
    EXPECT_EQ(server_->receive(kMallory, from_client_.sent.back().second, now_), std::nullopt);
    server_->send(*server_->find(kAlice), Packet(1000, 7), now_);
  }
  const auto is_to_it = [](const auto& sent) { return sent.first == kMallory; };
  ASSERT_EQ(std::ranges::count_if(from_server_.sent, is_to_it), 1);
  EXPECT_LT(std::ranges::find_if(from_server_.sent, is_to_it)->second.size(), 34);
}

TEST_F(Handshake, AClientMayMoveToTheAddressThatAnotherHasLost) {
  connect(token());
  run(100ms);
  const std::optional<ConnectionId> first = server_->find(kAlice);
  Connection& second = connect(token());
  run(100ms, kMallory);
  const std::optional<ConnectionId> moved = server_->find(kMallory);
  second.send(Packet{1}, now_);
  run(30ms);
  EXPECT_EQ(payloads_.size(), 1);
  EXPECT_EQ(server_->find(kAlice), moved);
  server_->disconnect(*first);
  EXPECT_EQ(server_->find(kAlice), moved);
  EXPECT_EQ(server_->connection_count(), 1);
}

}  // namespace
}  // namespace reckon
