// What a caller can make a matchmaker hold.
#include <unistd.h>

#include "e2e/control_plane.h"
#include "matchmaker/api/stream_limit.h"
#include "net/net_address.h"
#include "reckon/server.h"

namespace reckon::testing::control_plane {
namespace {

TEST_F(ControlPlane, ALongRequestIsRefusedAndAVeryLongOneIsCutOff) {
  const Process& matchmaker = start_matchmaker({"--deny-anonymous"});
  v1::JoinRequest request;
  request.mutable_region()->assign(257 << 10, 'r');
  EXPECT_THAT(refusal_in(client({}).join(request)), HasSubstr("larger than max"));
  request.mutable_region()->assign(160 << 20, 'r');
  EXPECT_THAT(refusal_in(client({}).join(request)), HasSubstr("RST_STREAM"));
  EXPECT_EQ(http(matchmaker.logged("web"), "/v1/join", std::string(17 << 10, ' ')).status, 413);
  EXPECT_THAT(http(matchmaker.logged("web"), "/v1/join", "{}", bearer(KeyUse::kBackend, std::string(257, 's'))).body,
              HasSubstr("over 256 bytes"));
  EXPECT_EQ(admin({"servers"}).status, 0);
}

TEST_F(ControlPlane, ALongReportComesInPiecesAndItsCheckpointComesBackWhole) {
  start_matchmaker();
  v1::LinkRequest report;
  report.set_game(std::string(server_game().definition.name));
  report.set_game_version(server_game().definition.version);
  report.add_token_key_ids(KeyRing::load(keys_).first(KeyUse::kToken).id);
  report.mutable_server()->set_id("paper");
  *report.mutable_server()->add_addresses() = to_message({{127, 0, 0, 1}, 1, Address::Family::kIpv4});
  v1::ZoneStatus& zone = *report.add_zones();
  zone.mutable_lease()->set_zone(static_cast<uint64_t>(world_zone(0, 0)));
  zone.mutable_lease()->set_server("paper");
  std::string data;
  for (int i = 0; data.size() < 1 << 20; ++i) data += std::to_string(i);
  zone.mutable_checkpoint()->set_data(data);
  MatchmakerClient server = client(KeyUse::kFleet);
  EXPECT_EQ(granted(server.link(report)).saved_size(), 1);
  EXPECT_EQ(client(KeyUse::kBackend).link(report).error().code, Code::kForbidden);

  v1::LinkRequest without_zones = report;
  without_zones.clear_zones();
  EXPECT_TRUE(granted(server.link(without_zones)).open().at(0).checkpoints().at(0).data() == data);
  zone.mutable_checkpoint()->mutable_data()->resize(64 << 20);
  EXPECT_EQ(refusal_in(server.link(report)), "the report is over 64 MB");
}

TEST_F(ControlPlane, MoreConnectionsThanThereAreDescriptorsHarmNeitherThoseBeforeThemNorThoseAfter) {
  Words command = reckon({"matchmaker", "--grpc", kFreePort});
  command.insert(command.begin(), {"prlimit", "--nofile=128"});
  const Process matchmaker(command, environment_);
  environment_["RECKON_MATCHMAKER"] = matchmaker.logged("grpc");
  MatchmakerClient early = client(KeyUse::kAdmin);
  const auto answers = [&] { return !!early.call<v1::ListServersResponse>(v1::ListServersRequest()); };
  ASSERT_TRUE(answers());

  SocketAddress raw{};
  const socklen_t size = to_socket_address(*resolve_address(matchmaker.logged("grpc")), raw);
  std::array<int, 200> crowd{};
  for (int& each : crowd) {
    each = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    EXPECT_EQ(connect(each, &raw.any, size), 0);
  }
  char byte = 0;
  EXPECT_LE(read(crowd.back(), &byte, 1), 0);
  EXPECT_TRUE(answers());
  EXPECT_EQ(http(matchmaker.logged("metrics"), "/healthz").status, 200);
  for (const int each : crowd) close(each);
  EXPECT_TRUE(eventually([&] { return admin({"servers"}).status == 0; }));
}

TEST_F(ControlPlane, ARefusalGivesItsReasonOverGrpcAndHttp) {
  const Process& matchmaker = start_matchmaker();
  ASSERT_EQ(admin({"ban", "ann"}).status, 0);
  v1::JoinRequest request;
  request.set_player("ann");
  EXPECT_EQ(client(KeyUse::kBackend).join(request).error().code, Code::kBanned);
  EXPECT_EQ(client(KeyUse::kAdmin).join(request).error().code, Code::kForbidden);
  EXPECT_EQ(json::parse(http(matchmaker.logged("web"), "/v1/join", R"({"player": "ann"})").body)["reason"], "banned");
  EXPECT_THAT(
      Refusal::kReasons,
      ::testing::Pointwise(::testing::Eq(), Words{"invalid", "unauthenticated", "forbidden", "banned", "not_found",
                                                  "conflict", "wrong_state", "full", "too_fast", "unavailable"}));
}

TEST(StreamLimit, RefusesOneTooManyAndFreesEachPlaceAtItsEnd) {
  StreamLimit limit(1);
  const auto serve = [] { return std::optional<Refusal>(); };
  EXPECT_EQ(limit.within([&] { return limit.within(serve); }).value().code, Code::kFull);
  EXPECT_FALSE(limit.within(serve));
}

}  // namespace
}  // namespace reckon::testing::control_plane
