#include <gmock/gmock.h>

#include <csignal>

#include "auth/keys.h"
#include "os/system.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

class UnderAFileSizeLimit : public ::testing::Test {
 protected:
  static std::vector<std::string> limited(int bytes, std::vector<std::string> arguments) {
    std::vector<std::string> command = reckon(std::move(arguments));
    command.insert(command.begin(), {"/usr/bin/prlimit", "--fsize=" + std::to_string(bytes)});
    return command;
  }

  Scratch scratch_;
};

TEST_F(UnderAFileSizeLimit, ARecordingStopsAndSaysWhyWhilePlayGoesOn) {
  const std::string keys = scratch_.write("root.key", KeyRing::generate(system_entropy()).to_text());
  const Process fleet(reckon({"matchmaker", "--key-file", keys, "--grpc", "127.0.0.1:0", "--metrics", "127.0.0.1:0"}));
  Process server(limited(4096, {"zone", "--key-file", keys, "--matchmaker", fleet.logged("grpc"), "--udp",
                                "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--record", scratch_.path("recordings")}));
  const Process swarm(reckon({"swarm", "--matchmaker", fleet.logged("grpc"), "--bots", "20", "--duration", "1h"}));
  EXPECT_EQ(server.logged("cause"), "File too large");
  EXPECT_TRUE(eventually([&] {
    return metric_of(server, "reckon_recordings_stopped_total") == 1 && metric_of(server, "reckon_players") == 20;
  }));
}

TEST_F(UnderAFileSizeLimit, AServerWhoseLogIsFullRunsOn) {
  const std::string keys = scratch_.write("root.key", KeyRing::generate(system_entropy()).to_text());
  Process fleet(limited(10, {"matchmaker", "--key-file", keys, "--grpc", "127.0.0.1:0", "--metrics", "127.0.0.1:0"}));
  ASSERT_TRUE(eventually([&] { return fleet.err().size() == 10; }));
  EXPECT_EQ(fleet.stop(SIGTERM), 0);
}

TEST_F(UnderAFileSizeLimit, ACommandNamesTheFileAndTheCauseAndLeavesNoPartOfIt) {
  Process lab(limited(4096, {"lab", "--bots", "20", "--duration", "10s", "--record", scratch_.path("lab.rec")}));
  EXPECT_EQ(lab.wait(), 1);
  EXPECT_THAT(lab.err(), ::testing::HasSubstr("lab.rec: File too large"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch_.path("")));
}

}  // namespace
}  // namespace reckon::testing
