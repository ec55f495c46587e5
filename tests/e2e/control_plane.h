// A matchmaker and whatever talks to it, as real processes on loopback.
#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <list>
#include <nlohmann/json.hpp>

#include "auth/credentials.h"
#include "reckon/v1/admin.pb.h"
#include "reckon/v1/worker.pb.h"
#include "rpc/matchmaker_client.h"
#include "support/paper_fleet.h"
#include "support/programs/redis.h"

namespace reckon::testing::control_plane {

using nlohmann::json;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;
using Code = Refusal::Code;

inline constexpr const char* kFreePort = "127.0.0.1:0";

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

inline Outcome run(const Words& command, const std::map<std::string, std::string>& environment = {}) {
  Process process(command, environment);
  const int status = process.wait();
  return {status, process.out(), process.err()};
}

class ControlPlane : public ::testing::Test {
 protected:
  /// Later commands reach the matchmaker that was started last.
  Process& start_matchmaker(const Words& flags = {}, const std::string& config = "") {
    Words words = {"matchmaker", "--grpc", kFreePort, "--web", kFreePort, "--config", scratch_.write("c.toml", config)};
    words.insert(words.end(), flags.begin(), flags.end());
    Process& matchmaker = start(words);
    environment_["RECKON_MATCHMAKER"] = matchmaker.logged("grpc");
    return matchmaker;
  }
  Process& start(const Words& words) { return processes_.emplace_back(reckon(words), environment_); }
  Process& start_ready(const Words& words) {
    Process& process = start(words);
    EXPECT_TRUE(eventually([&] { return http(process.logged("metrics"), "/readyz").status == 200; })) << process.err();
    return process;
  }
  Process& start_zone_server() { return start_ready({"zone", "--udp", kFreePort}); }

  Outcome admin(Words words) {
    words.insert(words.begin(), "admin");
    return run(reckon(words), environment_);
  }
  json listed(const std::string& what) { return json::parse(admin({"--json", what}).out).at(what); }

  MatchmakerClient client(std::optional<KeyUse> use, const std::string& address = "") {
    return MatchmakerClient({{address.empty() ? environment_["RECKON_MATCHMAKER"] : address},
                             use ? std::optional(KeyRing::load(keys_).first(*use)) : std::nullopt,
                             "ann"});
  }
  std::string bearer(KeyUse use, const std::string& subject) {
    return "Bearer " + make_credential(KeyRing::load(keys_).first(use), subject, 10min);
  }
  /// For 127.0.0.1, and signed by itself.
  void make_certificate(const std::string& name) {
    ASSERT_EQ(run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
                   "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", scratch_.path(name + ".key"),
                   "-out", scratch_.path(name + ".crt")})
                  .status,
              0);
  }

  Scratch scratch_;
  std::string keys_ = scratch_.write("root.key", run(reckon({"keygen"})).out);
  std::map<std::string, std::string> environment_ = {{"RECKON_KEY_FILE", keys_}, {"RECKON_METRICS", kFreePort}};
  std::list<Process> processes_;
};

}  // namespace reckon::testing::control_plane
