#include <gtest/gtest.h>

#include <set>

#include "support/scene.h"

namespace reckon::testing {
namespace {

using Message = std::vector<uint8_t>;

struct End {
  End(const LinkConfig& config, uint64_t seed) : out(config, seed) {}

  void send(Time now) {
    std::array<uint8_t, kMaxPayloadBytes> buffer{};
    BitWriter bits(buffer);
    channel.write(bits, 1000, now);
    out.put({}, bits.written(), now);
  }

  void receive_from(End& peer, Time now) {
    peer.out.drain(now, [&](const Address&, Bytes payload, Time arrived) {
      BitReader bits(payload);
      if (!channel.read(bits, arrived).rejection) accepted.insert(channel.acks().newest_received());
    });
    for (Bytes bytes; !(bytes = channel.stream().next_message()).empty();)
      received.emplace_back(bytes.begin(), bytes.end());
  }

  Channel channel;
  Pipe out;
  std::vector<Message> received;
  std::set<int64_t> accepted;
};

struct Pair {
  Pair(std::string_view link_text, uint64_t seed) : config(link(link_text)), a(config, seed), b(config, seed + 1000) {}

  /// `b` sends once in `b_interval` steps.
  void step(int b_interval = 1) {
    now += 33ms;
    a.receive_from(b, now);
    b.receive_from(a, now);
    a.send(now);
    if (++steps % b_interval == 0) b.send(now);
  }

  LinkConfig config;
  End a;
  End b;
  Time now;
  int steps = 0;
};

TEST(Channel, MessagesOfAnySizeArriveOnceAndInOrderOverABadLink) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Pair pair("rtt=150ms,jitter=40ms,loss=20%,duplicate=10%,reorder=10%", seed);
    Random random(seed);
    std::vector<Message> sent;
    for (int step = 0; step < 3000; ++step) {
      Message message(1 + random.below(random.chance(0.03) ? ReliableStream::kMaxMessageBytes : 60));
      for (uint8_t& byte : message) byte = static_cast<uint8_t>(random.next());
      if (step < 1500 && pair.a.channel.stream().send(message)) sent.push_back(message);
      pair.step();
    }
    ASSERT_GT(pair.a.channel.stream().bytes_acked(), 3 * 65536) << "offsets have wrapped";
    ASSERT_EQ(pair.b.received, sent) << "seed " << seed;
  }
}

TEST(Channel, RefusesWhatItCannotHold) {
  ReliableStream stream;
  EXPECT_FALSE(stream.send({}));
  EXPECT_FALSE(stream.send(Message(ReliableStream::kMaxMessageBytes + 1)));
  int queued = 0;
  while (stream.send(Message(1000))) ++queued;
  EXPECT_EQ(queued, 130);
  while (stream.send_in_turn(Message(1000))) ++queued;
  EXPECT_EQ(queued, 130 + 1079);
}

TEST(Channel, MessagesThatWaitTheirTurnKeepTheirOrderAndOthersOvertakeThem) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Pair pair("rtt=100ms,loss=5%,duplicate=5%,reorder=5%", seed);
    std::vector<Message> sent;
    for (uint8_t i = 0; i < 100; ++i) ASSERT_TRUE(pair.a.channel.stream().send_in_turn(sent.emplace_back(3000, i)));
    ASSERT_TRUE(pair.a.channel.stream().send(Message(1)));
    for (int step = 0; step < 1000; ++step) pair.step();
    ASSERT_EQ(pair.b.received.at(1), Message(1));
    pair.b.received.erase(pair.b.received.begin() + 1);
    EXPECT_TRUE(pair.b.received == sent) << "seed " << seed;
  }
}

TEST(Channel, RttLeavesOutTheTimeThatTheOtherSideHeldThePacket) {
  Pair pair("rtt=100ms", 1);
  for (int step = 0; step < 300; ++step) pair.step(30);
  EXPECT_NEAR(to_milliseconds(pair.a.channel.rtt().smoothed()), 100, 0.1);
  EXPECT_NEAR(to_milliseconds(pair.b.channel.rtt().smoothed()), 100, 0.1);
}

TEST(Channel, KnowsTheFateOfEveryPacketThoughAcksAreRareAndSequencesWrap) {
  Pair pair("rtt=100ms,loss=5%", 2);
  int64_t checked = 0;
  int64_t wrongly_lost = 0;
  while (checked < 70000) {
    pair.step(30);
    const Acks& acks = pair.a.channel.acks();
    while (checked < acks.resolved_through()) {
      const bool delivered = acks.fate(++checked) == Fate::kDelivered;
      ASSERT_TRUE(!delivered || pair.b.accepted.contains(checked)) << checked;
      wrongly_lost += !delivered && pair.b.accepted.contains(checked) ? 1 : 0;
    }
  }
  EXPECT_LT(wrongly_lost, 70) << "only four acks lost in a row can cause one";
  EXPECT_NEAR(static_cast<double>(pair.a.channel.acks().lost_outbound()) / 70000, 0.05, 0.005);
}

TEST(Channel, AnAckForWhatWasNeverSentChangesNothing) {
  Pair pair("", 1);
  for (int step = 0; step < 5; ++step) pair.step();
  std::array<uint8_t, 64> buffer{};
  BitWriter bits(buffer);
  pair.b.channel.write(bits, 0, pair.now);
  Channel fresh;
  BitReader reader(buffer);
  EXPECT_EQ(fresh.read(reader, pair.now).rejection, Rejection::kBadPayload);
  EXPECT_EQ(fresh.acks().newest_received(), 0);
}

}  // namespace
}  // namespace reckon::testing
