// The native client's own socket, against real servers.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <set>

#include "net/udp_socket.h"
#include "reckon/client.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

class ClientSocket : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::vector<uint8_t> token = fleet_.token_for("ada");
    const std::set<int> before = udp_sockets();
    ASSERT_EQ(reckon_connect(token.data(), token.size(), &client_), RECKON_OK);
    for (const int each : udp_sockets()) {
      if (!before.contains(each)) descriptor_ = each;
    }
    ASSERT_TRUE(plays());
    entity_ = self();
  }
  void TearDown() override { reckon_destroy(client_); }

  static std::set<int> udp_sockets() {
    std::set<int> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      const int each = std::stoi(entry.path().filename());
      int type = 0;
      socklen_t size = sizeof type;
      if (getsockopt(each, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_DGRAM) found.insert(each);
    }
    return found;
  }

  [[nodiscard]] reckon_state state() const {
    reckon_state state{sizeof state};
    reckon_get_state(client_, &state);
    return state;
  }

  [[nodiscard]] uint32_t self() const {
    reckon_entity self{sizeof self};
    reckon_get_self(client_, &self);
    return self.id;
  }

  /// Until the server has had several more of the client's payloads, which it counts only within a session.
  bool plays() {
    const auto heard = [&] { return fleet_.total("reckon_client_send_interval_seconds_count"); };
    const double before = heard();
    reckon_field jump = 0;
    reckon_find_field(RECKON_KIND_INPUT, "jump", &jump);
    eventually([&] {
      // An action is sent at once, where an idle client says little.
      reckon_set_input(client_, jump, 1);
      reckon_update(client_);
      return state().status == RECKON_STATUS_ENDED || (state().status == RECKON_STATUS_PLAYING && heard() > before + 8);
    });
    return state().status == RECKON_STATUS_PLAYING && heard() > before + 8;
  }

  void expect_the_same_player_plays_on() {
    EXPECT_TRUE(plays());
    EXPECT_EQ(self(), entity_);
  }

  RealFleet fleet_{{.players = 1, .servers = 1}};
  reckon_client client_ = 0;
  int descriptor_ = -1;
  uint32_t entity_ = 0;
};

TEST_F(ClientSocket, IsOpenedAgainAfterTheSystemShutsItDown) {
  shutdown(descriptor_, SHUT_RDWR);
  expect_the_same_player_plays_on();
}

TEST_F(ClientSocket, IsOpenedAgainWithoutClosingAFileThatHasTakenItsNumber) {
  const int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(file, descriptor_);
  close(file);
  expect_the_same_player_plays_on();
  EXPECT_FALSE(udp_sockets().contains(descriptor_));
  EXPECT_EQ(close(descriptor_), 0);
}

TEST_F(ClientSocket, ResumesFromAnotherPortIfItsOwnIsTaken) {
  const int keeps_the_port = dup(descriptor_);
  shutdown(descriptor_, SHUT_RDWR);
  expect_the_same_player_plays_on();
  EXPECT_GE(fleet_.total("reckon_resumes_total"), 1);
  close(keeps_the_port);
}

}  // namespace
}  // namespace reckon::testing
