#include <gmock/gmock.h>

#include <jwt/jwt.hpp>

#include "config/config_file.h"
#include "matchmaker/api/gate.h"
#include "os/failure.h"
#include "os/system.h"
#include "support/paper_fleet.h"
#include "support/process.h"
#include "support/test_game.h"

namespace reckon::testing::access {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct KeyPair {
  KeyPair(const std::string& algorithm, const std::string& option) {
    const Scratch scratch;
    const std::string path = scratch.path("key");
    Process({"openssl", "genpkey", "-algorithm", algorithm, "-pkeyopt", option, "-out", path}).wait();
    Process({"openssl", "pkey", "-in", path, "-pubout", "-out", path + ".pub"}).wait();
    secret = read_file(path);
    open = read_file(path + ".pub");
  }
  std::string secret;
  std::string open;
};

std::string signed_by(const std::string& algorithm, const std::string& key, const json& changes = json::object()) {
  json claims = {{"sub", "ann"}, {"aud", "game"}, {"iss", "studio"}, {"exp", unix_ms(wall_time()) / 1000 + 600}};
  claims.merge_patch(changes);
  jwt::jwt_object token{jwt::params::algorithm(algorithm), jwt::params::secret(key)};
  for (const auto& claim : claims.items()) token.add_claim(claim.key(), json(claim.value()));
  return "Bearer " + token.signature();
}

TEST(PlayerTokens, AreCheckedForSignatureAlgorithmExpiryAudienceAndIssuer) {
  const KeyPair rsa("RSA", "rsa_keygen_bits:2048");
  const KeyPair curve("EC", "ec_paramgen_curve:P-256");
  const KeyPair next("EC", "ec_paramgen_curve:P-256");
  const KeyPair stranger("EC", "ec_paramgen_curve:P-256");
  const PlayerTrust trust{*PlayerTrust::parse_public_keys(rsa.open + curve.open + next.open), "game", "studio"};
  const KeyRing keys = KeyRing::generate(system_entropy());
  const auto check = [&](const std::string& token) { return check_credential(keys, token, trust); };
  for (const std::string& token : {signed_by("RS256", rsa.secret), signed_by("ES256", curve.secret),
                                   signed_by("ES256", next.secret, {{"aud", {"shop", "game"}}})}) {
    const Caller caller = granted(check(token));
    EXPECT_EQ(caller.use, KeyUse::kPlayer);
    EXPECT_EQ(caller.subject, "ann");
  }
  const auto with = [&](const json& changes) { return refusal_in(check(signed_by("ES256", curve.secret, changes))); };
  EXPECT_THAT(with({{"exp", 1000}}), HasSubstr("expired"));
  EXPECT_THAT(with({{"exp", nullptr}}), HasSubstr("exp claim"));
  EXPECT_THAT(with({{"exp", -100}}), HasSubstr("exp claim"));
  EXPECT_THAT(with({{"aud", "shop"}}), HasSubstr("aud claim"));
  EXPECT_THAT(with({{"aud", nullptr}}), HasSubstr("aud claim"));
  EXPECT_THAT(with({{"iss", "other"}}), HasSubstr("iss claim"));
  EXPECT_NE(with({{"nbf", 4'000'000'000}}), "granted");
  EXPECT_NE(with({{"exp", "soon"}}), "granted");
  EXPECT_NE(with({{"sub", 7}}), "granted");
  EXPECT_THAT(refusal_in(check(signed_by("ES256", stranger.secret))), HasSubstr("signature is wrong"));
  EXPECT_THAT(refusal_in(check(signed_by("RS512", rsa.secret))), HasSubstr("algorithm"));
  EXPECT_FALSE(check(signed_by("HS256", rsa.open))) << "a public key is no secret";
  EXPECT_FALSE(check(signed_by("none", "")));
  EXPECT_FALSE(check("Bearer \xFF\xFE.\x80.\x81"));

  EXPECT_FALSE(PlayerTrust::parse_public_keys(KeyPair("RSA", "rsa_keygen_bits:1024").open));
  EXPECT_FALSE(PlayerTrust::parse_public_keys(curve.secret));
}

TEST(Rotation, EachStepAcceptsWhatTheStepsBesideItSign) {
  std::vector<KeyRing> files = {KeyRing::generate(system_entropy())};
  for (const char* step : {"add", "promote", "retire"}) files.push_back(files.back().rotated(step, system_entropy()));
  const auto accepts = [&](size_t checker, size_t signer) {
    const std::string token = make_credential(files[signer].for_role("admin").first(KeyUse::kAdmin), "me", 1min);
    return static_cast<bool>(check_credential(files[checker].for_role("matchmaker"), "Bearer " + token));
  };
  for (size_t step = 1; step < files.size(); ++step)
    EXPECT_TRUE(accepts(step, step - 1) && accepts(step - 1, step)) << step;
  EXPECT_FALSE(accepts(3, 0));
  EXPECT_THROW((void)files[0].rotated("retire", system_entropy()), UsageError);
}

TEST(RateLimits, EachCallerHasItsOwnAllowanceWhichRefills) {
  reckon::Gate gate({}, {.player_rate = 2, .backend_rate = 100});
  Time now{1h};
  const auto allowed = [&](const char* address, const std::optional<Caller>& caller) {
    int count = 0;
    while (count < 2000 && !gate.limit({"", *parse_ip(address)}, caller, 1, now)) ++count;
    return count;
  };
  EXPECT_EQ(allowed("192.0.2.1", {}), 20);
  EXPECT_EQ(allowed("::ffff:192.0.2.1", {}), 0);
  EXPECT_EQ(allowed("2001:db8::1", {}), 20);
  EXPECT_EQ(allowed("[2001:db8::2]", {}), 0) << "one /64";
  EXPECT_EQ(allowed("192.0.2.1", Caller{KeyUse::kPlayer, "k", "ann"}), 20);
  EXPECT_EQ(allowed("192.0.2.2", Caller{KeyUse::kPlayer, "k", "ann"}), 0);
  EXPECT_EQ(allowed("192.0.2.1", Caller{KeyUse::kBackend, "k", "one"}), 1000);
  EXPECT_EQ(allowed("192.0.2.1", Caller{KeyUse::kBackend, "k", "other"}), 0);
  now += 1s;
  EXPECT_EQ(allowed("192.0.2.1", {}), 2);
}

TEST(QueueSettings, StayOutOfWhatClientsAreSentAndAMistakeNamesItsLine) {
  const Scratch scratch;
  const auto load = [&](std::string_view text) {
    const ConfigFile file = ConfigFile::load(scratch.write("c.toml", text));
    const auto model = file.model(test_game().definition);
    for (const auto& [key, value] : model->settings()) EXPECT_FALSE(key.starts_with("queues"));
    return file.queues(*model);
  };
  EXPECT_TRUE(load("").contains("default"));
  const Queues queues =
      load("[world]\nview_radius_m = 9\n[queues.duel]\n[queues.squad]\nteam_size = 4\nworld.size_m = [50, 50]\n");
  ASSERT_EQ(queues.size(), 2);
  EXPECT_EQ(queues.at("squad").rules.seats(), 8);
  EXPECT_EQ(queues.at("squad").model->config().world.size_m[0], 50);
  EXPECT_EQ(queues.at("squad").model->config().world.view_radius_m, 9);
  for (const char* bad : {"teams = 0", "team_sise = 2", "send.k = 1", "world.grid = [2, 2]", "game.map = \"moon\"",
                          "min_team_size = 2", "max_skill_window = 1"}) {
    EXPECT_THAT([&] { load(std::string("[queues.a]\n") + bad); },
                ThrowsMessage<UsageError>(HasSubstr("line 2: queues.a.")));
  }
  EXPECT_THAT([&] { load("[queues.\"a b\"]"); },
              ThrowsMessage<UsageError>(HasSubstr("line 1: queues.a b must be named")));
  EXPECT_THAT([&] { load("[queues]\nteams = 2"); },
              ThrowsMessage<UsageError>(HasSubstr("queues.teams is not a known")));
}

}  // namespace
}  // namespace reckon::testing::access
