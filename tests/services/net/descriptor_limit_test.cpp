#include <gtest/gtest.h>
#include <unistd.h>

#include "auth/keys.h"
#include "net/net_address.h"
#include "os/system.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

class OutOfDescriptors : public ::testing::Test {
 protected:
  static constexpr int kLimit = 96;

  void TearDown() override { hang_up(); }

  [[nodiscard]] std::vector<std::string> limited(std::vector<std::string> arguments) const {
    std::vector<std::string> command = reckon(std::move(arguments));
    command.insert(command.begin(), {"/usr/bin/prlimit", "--nofile=" + std::to_string(kLimit)});
    command.insert(command.end(), {"--key-file", keys_, "--metrics", "127.0.0.1:0"});
    return command;
  }

  /// With connections that say nothing.
  void crowd(const std::string& address) {
    SocketAddress raw{};
    const socklen_t size = to_socket_address(*resolve_address(address), raw);
    for (int i = 0; i < kLimit; ++i) {
      crowd_.push_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
      ASSERT_EQ(connect(crowd_.back(), &raw.any, size), 0);
    }
  }

  void hang_up() {
    for (const int each : std::exchange(crowd_, {})) close(each);
  }

  static bool runs_short(const Process& process) {
    return eventually([&] { return metric_of(process, "reckon_descriptor_shortages_total") > 0; });
  }

  Scratch scratch_;
  std::string keys_ = scratch_.write("root.key", KeyRing::generate(system_entropy()).to_text());
  std::vector<int> crowd_;
};

TEST_F(OutOfDescriptors, AMatchmakerAnswersItsProbesAndServesAgainAfterwards) {
  const Process fleet(limited({"matchmaker", "--grpc", "127.0.0.1:0", "--web", "127.0.0.1:0"}));
  crowd(fleet.logged("grpc"));
  crowd(fleet.logged("web"));
  EXPECT_TRUE(runs_short(fleet));
  crowd(fleet.logged("metrics"));
  EXPECT_EQ(http(fleet.logged("metrics"), "/healthz").status, 200);
  hang_up();
  const Process server(limited({"zone", "--matchmaker", fleet.logged("grpc"), "--udp", "127.0.0.1:0"}));
  EXPECT_TRUE(eventually([&] { return http(fleet.logged("web"), "/v1/join", R"({"player":"ada"})").status == 200; }));
}

TEST_F(OutOfDescriptors, AZoneServerAnswersItsProbes) {
  const Process fleet(limited({"matchmaker", "--grpc", "127.0.0.1:0"}));
  const Process server(
      limited({"zone", "--matchmaker", fleet.logged("grpc"), "--udp", "127.0.0.1:0", "--ws", "127.0.0.1:0"}));
  crowd(server.logged("ws"));
  EXPECT_TRUE(eventually([&] { return metric_of(server, "reckon_websocket_connections") >= kLimit / 2.0; }));
  crowd(server.logged("metrics"));
  EXPECT_EQ(http(server.logged("metrics"), "/healthz").status, 200);
  EXPECT_TRUE(runs_short(server));
}

}  // namespace
}  // namespace reckon::testing
