#include "fleet/peers/peers.h"

#include <gmock/gmock.h>

#include "support/rig.h"
#include "wire/codec.h"

namespace reckon::testing {
namespace {

using ::testing::ElementsAre;

constexpr Address kAnywhere{{10, 0, 0, 1}, 1, Address::Family::kIpv4};

/// One of two servers, which know each other.
class End : public DatagramSink {
 public:
  virtual void post(const v1::PeerMessage& message, Time now) = 0;
  virtual void receive(Bytes datagram, Time now) = 0;
  virtual void send_due(Time now) = 0;
  /// So that it does not forget the other.
  virtual void ask_after(Time now) = 0;
  void send(const Address& /*to*/, Bytes datagram) final { out.emplace_back(datagram.begin(), datagram.end()); }

  std::vector<std::vector<uint8_t>> out;
  /// The tick of each message that has arrived.
  std::vector<int64_t> got;
};

class PresentEnd final : public End {
 public:
  PresentEnd(const std::string& id, std::string other) : other_(std::move(other)), directory_({id}) {
    v1::LinkResponse answer;
    answer.add_servers()->set_id(other_);
    *answer.mutable_servers(0)->add_addresses() = to_message(kAnywhere);
    directory_.learn(answer, Rig::kStart);
  }
  void post(const v1::PeerMessage& message, Time now) override { peers_.send(other_, message, now); }
  void post_in(PeerLane lane, const v1::PeerMessage& message, Time now) { peers_.send(other_, message, now, lane); }
  void receive(Bytes datagram, Time now) override { EXPECT_FALSE(peers_.receive(kAnywhere, datagram, now)); }
  void send_due(Time now) override { peers_.flush(now); }
  void ask_after(Time now) override { peers_.is_responsive(other_, now); }

 private:
  std::string other_;
  Directory directory_;
  SeededEntropy entropy_{1};
  Peers peers_{directory_,     {Rig::kTokenKey},
               clear_cipher(), entropy_,
               *this,          [this](v1::PeerMessage&& message) { got.push_back(message.tick()); }};
};

/// Numbers its runs and bytes, gives up, and forgets, as release 1.0.0 does.
class ReleasedEnd final : public End {
 public:
  ReleasedEnd(std::string id, std::string other) : id_(std::move(id)), other_(std::move(other)) {}

  void post(const v1::PeerMessage& message, Time now) override {
    used_ = now;
    if (stream_.acked == stream_.queued.size()) stream_.progressed = now;
    const auto length = std::bit_cast<std::array<char, 4>>(static_cast<uint32_t>(message.ByteSizeLong()));
    stream_.queued += std::string(length.data(), length.size()) + message.SerializeAsString();
  }

  void receive(Bytes datagram, Time now) override {
    used_ = now;
    BitReader bits(datagram.subspan(kHeadBytes, datagram.size() - kHeadBytes - kTagBytes));
    std::string id;
    bits.read_u64();
    Decoder(bits).text(id, 64);
    bits.read_u64();
    const uint64_t type = bits.read(8);
    const uint64_t run = bits.read(32);
    const uint64_t offset = bits.read_u64();
    if (type == kAck && run == stream_.run && offset > stream_.acked && offset <= stream_.queued.size()) {
      stream_.acked = offset;
      stream_.progressed = now;
    }
    if (type == kChunk) take_chunk(run, offset, bits.read_bytes(bits.bits_left() / 8));
  }

  void send_due(Time now) override {
    if (now - used_ > 10min) stream_ = {};
    if (stream_.acked < stream_.queued.size() && now - stream_.progressed >= 3s) {
      ++stream_.run;
      stream_.queued.clear();
      stream_.acked = 0;
    }
    for (size_t at = stream_.acked; at < stream_.queued.size(); at += 1000)
      transmit(kChunk, stream_.run, at, bytes_of(std::string_view(stream_.queued).substr(at, 1000)));
  }

  void ask_after(Time now) override { used_ = now; }

 private:
  static constexpr size_t kHeadBytes = 25;
  static constexpr uint64_t kChunk = 2;
  static constexpr uint64_t kAck = 3;

  void take_chunk(uint64_t run, uint64_t offset, Bytes bytes) {
    if (run > stream_.their_run) {
      stream_.their_run = run;
      stream_.received.clear();
      stream_.read = 0;
    }
    std::vector<uint8_t>& received = stream_.received;
    if (run == stream_.their_run && offset <= received.size() && received.size() - offset < bytes.size())
      received.insert(received.end(), bytes.begin() + static_cast<ptrdiff_t>(received.size() - offset), bytes.end());
    transmit(kAck, stream_.their_run, received.size(), {});
    for (v1::PeerMessage message;;) {
      BitReader bits(Bytes(received).subspan(stream_.read));
      const Bytes whole = bits.read_bytes(bits.read(32));
      if (!bits.ok()) return;
      stream_.read += 4 + whole.size();
      if (message.ParseFromArray(whole.data(), static_cast<int>(whole.size()))) got.push_back(message.tick());
    }
  }

  void transmit(uint64_t type, uint64_t run, uint64_t offset, Bytes bytes) {
    DatagramBuffer plain;
    BitWriter bits(plain);
    bits.write_u64(hash_of(bytes_of(other_)));
    Encoder(bits).text(id_, 64);
    bits.write_u64(++counter_);
    bits.write(type, 8);
    bits.write(run, 32);
    bits.write_u64(offset);
    bits.write_bytes(bytes);
    std::vector<uint8_t>& datagram = out.emplace_back(kHeadBytes + bits.written().size() + kTagBytes, 0x0F);
    clear_cipher().seal(std::span(datagram).subspan(kHeadBytes), bits.written(), {}, Bytes(datagram).first(kHeadBytes),
                        Rig::kTokenKey);
  }

  std::string id_;
  std::string other_;
  Time used_;
  uint64_t counter_ = 0;
  struct Stream {
    uint32_t run = 1;
    std::string queued;
    uint64_t acked = 0;
    Time progressed;
    uint64_t their_run = 0;
    std::vector<uint8_t> received;
    size_t read = 0;
  } stream_;
};

enum class Released : uint8_t { kNeither, kSender, kReceiver };

class PeerStream : public ::testing::TestWithParam<Released> {
 protected:
  static std::unique_ptr<End> make_end(bool released, const std::string& id, const std::string& other) {
    if (released) return std::make_unique<ReleasedEnd>(id, other);
    return std::make_unique<PresentEnd>(id, other);
  }

  void post(int64_t number, size_t bytes = 10) {
    v1::PeerMessage message;
    message.set_tick(number);
    message.set_from_server(std::string(bytes, 'x'));
    sender_->post(message, now_);
  }

  /// `is_lost()` is asked about each datagram.
  void run(Duration duration, const std::function<bool()>& is_lost = [] { return false; }) {
    for (const Time end = now_ + duration; now_ < end; now_ += 10ms) {
      for (const auto& [from, to] : {std::pair(&*sender_, &*receiver_), std::pair(&*receiver_, &*sender_)}) {
        from->send_due(now_);
        for (const std::vector<uint8_t>& datagram : std::exchange(from->out, {})) {
          if (!is_lost()) to->receive(datagram, now_);
        }
      }
    }
  }

  void cut_for(Duration duration) {
    run(duration, [] { return true; });
  }

  /// Long enough for both to forget each other, but for one that keeps asking.
  void cut_for_minutes(End* asking) {
    for (int minute = 0; minute < 12; ++minute) {
      now_ += 1min;
      if (asking != nullptr) asking->ask_after(now_);
      cut_for(10ms);
    }
  }

  /// Whichever end has forgotten, and in whichever run, and whatever is lost at first.
  void expect_all_to_arrive_after_minutes(End* asking) {
    for (int round = 0; round < 8; ++round) {
      SCOPED_TRACE(round);
      if (round % 4 == 3) {
        post(1);
        cut_for(4s);
      }
      post(2, round % 2 == 0 ? 10 : 2500);
      run(1s);
      cut_for_minutes(asking);
      receiver_->got.clear();
      post(3);
      post(4, 5000);
      post(5);
      run(300ms, [lost = round / 4]() mutable { return lost-- > 0; });
      EXPECT_THAT(receiver_->got, ElementsAre(3, 4, 5));
      run(4s);
      cut_for_minutes(nullptr);
    }
  }

  Time now_ = Rig::kStart;
  std::unique_ptr<End> sender_ = make_end(GetParam() == Released::kSender, "a", "b");
  std::unique_ptr<End> receiver_ = make_end(GetParam() == Released::kReceiver, "b", "a");
};

TEST_P(PeerStream, LosesNothingAfterOnlyTheSenderHasForgotten) { expect_all_to_arrive_after_minutes(&*receiver_); }

TEST_P(PeerStream, LosesNothingAfterOnlyTheReceiverHasForgotten) { expect_all_to_arrive_after_minutes(&*sender_); }

TEST_P(PeerStream, LosesNothingAfterBothHaveForgotten) { expect_all_to_arrive_after_minutes(nullptr); }

TEST_P(PeerStream, GoesOnAfterTheSenderGaveUpInTheMiddleOfAMessage) {
  post(1, 5000);
  run(4s, [passed = 0]() mutable { return ++passed > 2; });
  post(2);
  run(100ms);
  EXPECT_THAT(receiver_->got, ElementsAre(2));
}

TEST_P(PeerStream, RepeatsNothingWhenAcksAreOvertaken) {
  std::vector<std::vector<uint8_t>> acks;
  for (const int number : {1, 2, 3}) {
    post(number);
    sender_->send_due(now_);
    for (const auto& datagram : std::exchange(sender_->out, {})) receiver_->receive(datagram, now_);
    receiver_->send_due(now_);
    acks.push_back(std::exchange(receiver_->out, {}).back());
  }
  sender_->receive(acks[1], now_);
  sender_->receive(acks[0], now_);
  run(1s);
  EXPECT_THAT(receiver_->got, ElementsAre(1, 2, 3));
}

INSTANTIATE_TEST_SUITE_P(Releases, PeerStream,
                         ::testing::Values(Released::kNeither, Released::kSender, Released::kReceiver));

class PeerLanes : public ::testing::Test {
 protected:
  void post(PeerLane lane, int64_t number, size_t bytes) {
    v1::PeerMessage message;
    message.set_tick(number);
    message.set_from_server(std::string(bytes, 'x'));
    sender_.post_in(lane, message, Rig::kStart);
  }

  /// With no time passing, so that nothing times out. Returns how many datagrams the sender sent.
  size_t exchange(const std::function<bool(size_t)>& is_lost) {
    sender_.send_due(Rig::kStart);
    const std::vector<std::vector<uint8_t>> sent = std::exchange(sender_.out, {});
    for (size_t i = 0; i < sent.size(); ++i) {
      if (!is_lost(i)) receiver_.receive(sent[i], Rig::kStart);
    }
    receiver_.send_due(Rig::kStart);
    for (const std::vector<uint8_t>& ack : std::exchange(receiver_.out, {})) sender_.receive(ack, Rig::kStart);
    return sent.size();
  }

  PresentEnd sender_{"one", "other"};
  PresentEnd receiver_{"other", "one"};
};

TEST_F(PeerLanes, ALargeTransferDoesNotDelayABorder) {
  post(PeerLane::kJournal, 1, 8 << 20);
  post(PeerLane::kBorders, 2, 10);
  exchange([](size_t) { return false; });
  EXPECT_EQ(receiver_.got, std::vector<int64_t>{2});
}

TEST_F(PeerLanes, OnlyWhatWasLostIsSentAgain) {
  post(PeerLane::kJournal, 1, 200'000);
  exchange([](size_t i) { return i == 3 || i == 50 || i == 51; });
  EXPECT_TRUE(receiver_.got.empty());
  EXPECT_EQ(exchange([](size_t) { return false; }), 3);
  EXPECT_EQ(receiver_.got, std::vector<int64_t>{1});
}

}  // namespace
}  // namespace reckon::testing
