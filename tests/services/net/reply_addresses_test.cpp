#include "net/reply_addresses.h"

#include <gtest/gtest.h>
#include <poll.h>

#include "net/udp_socket.h"
#include "os/failure.h"

namespace reckon::testing {
namespace {

class WildcardReplies : public ::testing::Test {
 protected:
  static constexpr ReplyAddresses::Host kFirst{1};
  static constexpr ReplyAddresses::Host kSecond{2};

  static Address sender(uint32_t number) {
    return {{10, uint8_t(number >> 16), uint8_t(number >> 8), uint8_t(number)}, 5000, Address::Family::kIpv4};
  }

  void settle(const Address& player) {
    replies_.note(player, kFirst, now_);
    for (int i = 0; i < ReplyAddresses::kSettledReplies; ++i) ASSERT_EQ(replies_.source_for(player), kFirst);
  }

  static Address next_sender(const UdpSocket& socket) {
    pollfd waiting{socket.descriptor(), POLLIN, 0};
    poll(&waiting, 1, 60'000);
    BatchReceiver receiver;
    const std::span<const Datagram> datagrams = receiver.receive(socket);
    return datagrams.empty() ? Address{} : datagrams.front().from;
  }

  /// Through real sockets. `as_known` answers the sender as a directory would name it, which is never as mapped.
  static void expect_answer_from(const UdpSocket& server, const std::string& host, bool as_known = false) {
    const UdpSocket client(*resolve_address(host.starts_with('[') ? "[::1]:0" : "127.0.0.1:0"));
    const Address asked = *resolve_address(host + ":" + std::to_string(server.local_address().port));
    client.send(asked, bytes_of("ask"));
    const Address from = next_sender(server);
    BatchSender out(server);
    out.send(as_known ? client.local_address() : from, bytes_of("answer"));
    out.flush();
    ASSERT_EQ(out.failures(), 0);
    EXPECT_EQ(to_string(next_sender(client)), to_string(asked));
  }

  ReplyAddresses replies_{7};
  Time now_{1h};
};

TEST_F(WildcardReplies, LeaveFromTheIpv4AddressThatWasAsked) {
  const UdpSocket server(*resolve_address("0.0.0.0:0"), UdpSocket::Role::kServer);
  for (const char* host : {"127.0.0.2", "127.0.0.3", "127.0.0.1"}) expect_answer_from(server, host);
}

TEST_F(WildcardReplies, LeaveFromTheAddressThatWasAskedInEitherFamilyOfAnIpv6Socket) {
  try {
    const UdpSocket probe(*resolve_address("[::1]:0"));
  } catch (const Failure&) {
    GTEST_SKIP() << "this machine has no IPv6 loopback";
  }
  const UdpSocket server(*resolve_address("[::]:0"), UdpSocket::Role::kServer);
  expect_answer_from(server, "[::1]");
  expect_answer_from(server, "127.0.0.2");
  expect_answer_from(server, "127.0.0.3", true);
}

TEST_F(WildcardReplies, JunkFromAnyNumberOfSendersDisplacesNoPlayerAndTakesNoRoom) {
  settle(sender(0));
  for (uint32_t i = 1; i < 200'000; ++i) replies_.note(sender(i), kSecond, now_);
  EXPECT_EQ(replies_.source_for(sender(0)), kFirst);
  EXPECT_EQ(replies_.answered(), 1);
}

TEST_F(WildcardReplies, JunkInAPlayersNameDoesNotMoveItsReplies) {
  settle(sender(0));
  for (int second = 0; second < 200; ++second) {
    replies_.note(sender(0), kFirst, now_ += 1200ms);
    replies_.note(sender(0), kSecond, now_);
    ASSERT_EQ(replies_.source_for(sender(0)), kFirst);
  }
  // Only while it is silent.
  replies_.note(sender(0), kSecond, now_ += 10s);
  replies_.note(sender(0), kFirst, now_);
  replies_.note(sender(0), kSecond, now_);
  EXPECT_EQ(replies_.source_for(sender(0)), kFirst);
}

TEST_F(WildcardReplies, FollowAHandshakeThatTriesEachAddressInTurn) {
  for (int request = 0; request < 100; ++request) {
    const ReplyAddresses::Host asked = request / 2 % 2 == 0 ? kFirst : kSecond;
    replies_.note(sender(0), asked, now_ += 250ms);
    ASSERT_EQ(replies_.source_for(sender(0)), asked);
  }
}

TEST_F(WildcardReplies, FollowASenderThatHasTurnedToAnotherAddress) {
  settle(sender(0));
  now_ += ReplyAddresses::kHold;
  for (int second = 0; second < 200; ++second) {
    replies_.note(sender(0), kSecond, now_ += 1s);
    ASSERT_EQ(replies_.source_for(sender(0)), kSecond);
  }
}

TEST_F(WildcardReplies, AFullTableKeepsThoseItHasStillAnswersNewcomersAndForgetsTheSilent) {
  for (uint32_t i = 0; i < ReplyAddresses::kMaxAnswered + 10; ++i) {
    replies_.note(sender(i), kFirst, now_);
    ASSERT_EQ(replies_.source_for(sender(i)), kFirst);
  }
  EXPECT_EQ(replies_.answered(), ReplyAddresses::kMaxAnswered);
  for (int i = 0; i < 80; ++i) replies_.note(sender(0), kFirst, now_ += 1s);
  EXPECT_EQ(replies_.answered(), 1);
  EXPECT_EQ(replies_.source_for(sender(0)), kFirst);
  EXPECT_EQ(replies_.source_for(sender(1)), std::nullopt);
}

}  // namespace
}  // namespace reckon::testing
