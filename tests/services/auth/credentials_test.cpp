#include <gmock/gmock.h>

#include <jwt/jwt.hpp>

#include "auth/credentials.h"
#include "os/base64.h"
#include "os/system.h"
#include "support/paper_fleet.h"
#include "support/programs/process.h"

namespace reckon::testing::credentials {
namespace {

using ::testing::HasSubstr;

using nlohmann::json;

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

TEST(Credentials, OnlyAnUnexpiredOneSignedWithAKnownKeyPasses) {
  const KeyRing keys = KeyRing::generate(system_entropy());
  NamedKey fleet = keys.first(KeyUse::kFleet);
  const std::string good = "Bearer " + make_credential(fleet, "me", 1min);
  const Answer<Caller> caller = check_credential(keys, good);
  ASSERT_TRUE(caller) << caller.error().message;
  EXPECT_EQ(caller->use, KeyUse::kFleet);
  EXPECT_EQ(caller->subject, "me");

  const std::string header = R"({"alg":"none","typ":"JWT","kid":")" + fleet.id + "\"}";
  std::string encoded = to_base64({reinterpret_cast<const uint8_t*>(header.data()), header.size()});
  std::erase(encoded, '=');
  const std::string claims = good.substr(good.find('.'), good.rfind('.') - good.find('.') + 1);
  const std::string unsigned_one = "Bearer " + encoded + claims;
  const std::string expired = "Bearer " + make_credential(fleet, "me", -1min);
  fleet.secret[0] ^= 1;
  for (const std::string& bad :
       {std::string(), good.substr(7), good.substr(0, good.rfind('.') + 1), good.substr(0, good.size() - 10),
        unsigned_one, expired, "Bearer " + make_credential(fleet, "me", 1min),
        "Bearer " + make_credential(keys.first(KeyUse::kToken), "me", 1min), std::string("Bearer a.b.c"),
        std::string("Bearer ..")}) {
    EXPECT_FALSE(check_credential(keys, bad)) << bad;
  }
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

}  // namespace
}  // namespace reckon::testing::credentials
