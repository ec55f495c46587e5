// Crowds of joins, and of callers who hold a connection and do little with it.
#include <poll.h>
#include <unistd.h>
#include <thread>

#include "e2e/control_plane.h"
#include "net/net_address.h"
#include "support/programs/join_burst.h"

namespace reckon::testing::control_plane {
namespace {

using ::testing::AnyOf;

class JoinCrowd : public ::testing::TestWithParam<std::tuple<bool, JoinBurst::Call>> {};

TEST_P(JoinCrowd, EachIsServedOrShedWhileTheStoreStaysUpAndServersStayLinked) {
  const auto [redis, call] = GetParam();
  JoinBurst::Outcome outcome = JoinBurst(redis).run(call, 3000);
  EXPECT_THAT(outcome.answers, ::testing::Each(::testing::Key(AnyOf("ok", "too_fast", "full"))));
  EXPECT_GT(outcome.answers["ok"], 0);
  EXPECT_EQ(outcome.shed, outcome.answers["too_fast"]);
  EXPECT_EQ(outcome.unready, 0);
  EXPECT_EQ(outcome.links_lost, 0);
  EXPECT_EQ(outcome.admin_failures, 0);
}

std::string name_of_crowd(const ::testing::TestParamInfo<JoinCrowd::ParamType>& info) {
  constexpr std::array kCalls = {"grpc", "http", "ticket"};
  const auto [redis, call] = info.param;
  return std::string(redis ? "redis_" : "memory_") + kCalls[static_cast<size_t>(call)];
}

INSTANTIATE_TEST_SUITE_P(, JoinCrowd,
                         ::testing::Combine(::testing::Bool(),
                                            ::testing::Values(JoinBurst::Call::kGrpcJoin, JoinBurst::Call::kHttpJoin,
                                                              JoinBurst::Call::kTicket)),
                         name_of_crowd);

struct SlowHabit {
  std::string name;
  std::string first;
  /// Sent twice a second, so that the connection is never silent for long.
  std::string again;
  bool tls = false;

  friend std::ostream& operator<<(std::ostream& out, const SlowHabit& habit) { return out << habit.name; }
};

/// None of them ever reads.
class SlowCallers {
 public:
  SlowCallers(const std::string& address, const SlowHabit& habit, int count) {
    SocketAddress raw{};
    const socklen_t size = to_socket_address(*resolve_address(address), raw);
    for (int i = 0; i < count; ++i) {
      const int each = sockets_.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
      EXPECT_EQ(connect(each, &raw.any, size), 0);
      say(each, habit.first);
    }
    thread_ = std::jthread([this, again = habit.again](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(500ms)) {
        for (const int each : sockets_) say(each, again);
      }
    });
  }
  ~SlowCallers() {
    thread_ = {};
    for (const int each : sockets_) close(each);
  }

  [[nodiscard]] bool are_all_hung_up_on() const {
    return std::ranges::all_of(sockets_, [](int each) {
      pollfd one{each, POLLRDHUP, 0};
      return poll(&one, 1, 0) > 0;
    });
  }

 private:
  static void say(int to, const std::string& text) { send(to, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT); }

  std::vector<int> sockets_;
  std::jthread thread_;
};

SlowHabit slow_headers() { return {"headers", "POST /v1/join HTTP/1.1\r\nHost: a\r\nX-Slow: ", "a"}; }
SlowHabit slow_body() { return {"body", "POST /v1/join HTTP/1.1\r\nHost: a\r\nContent-Length: 9000\r\n\r\n", " "}; }
SlowHabit slow_keep_alive() { return {"keep_alive", "", "GET /none HTTP/1.1\r\nHost: a\r\n\r\n"}; }
/// The start of a record of 4 KiB.
SlowHabit slow_handshake() { return {"handshake", std::string("\x16\x03\x01\x10\x00", 5), "\x01", true}; }

class SlowHttp : public ControlPlane, public ::testing::WithParamInterface<SlowHabit> {};

TEST_P(SlowHttp, JoinsGoOnPastMoreSlowCallersThanThereAreConnections) {
  const bool tls = GetParam().tls;
  make_certificate("web");
  const std::string certificate = scratch_.path("web.crt");
  const std::string web =
      start_matchmaker(tls ? Words{"--web-cert", certificate, "--web-key", scratch_.path("web.key")} : Words{})
          .logged("web");
  start_zone_server();
  const SlowCallers crowd(web, GetParam(), 520);
  const Words join = {"curl",
                      "-sS",
                      "--max-time",
                      "30",
                      "--cacert",
                      certificate,
                      "-d",
                      R"({"player": "ann"})",
                      (tls ? "https://" : "http://") + web + "/v1/join"};
  Outcome outcome;
  // The world may not be open yet.
  eventually([&] { return (outcome = run(join)).out.find("unavailable") == std::string::npos; });
  EXPECT_THAT(outcome.out, HasSubstr("connect_token")) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(, SlowHttp,
                         ::testing::Values(slow_headers(), slow_body(), slow_keep_alive(), slow_handshake()),
                         ::testing::PrintToStringParamName());

TEST_F(ControlPlane, ARequestThatNeverEndsIsHungUpOnEvenWithRoomToSpare) {
  make_certificate("web");
  const std::string plain = start_matchmaker().logged("web");
  const std::string secure =
      start_matchmaker({"--web-cert", scratch_.path("web.crt"), "--web-key", scratch_.path("web.key")}).logged("web");
  const std::array<SlowCallers, 3> all = {SlowCallers(plain, slow_headers(), 1), SlowCallers(plain, slow_body(), 1),
                                          SlowCallers(secure, slow_handshake(), 1)};
  EXPECT_TRUE(eventually([&] { return std::ranges::all_of(all, &SlowCallers::are_all_hung_up_on); }));
}

}  // namespace
}  // namespace reckon::testing::control_plane
