#include "common/credentials.h"

#include <jwt/jwt.hpp>

#include "lab/units.h"

namespace reckon {
namespace {

namespace params = jwt::params;

constexpr const char* kAudience = "reckon";
constexpr size_t kMaxCredentialBytes = 4096;
/// For clocks that disagree.
constexpr uint32_t kLeewaySeconds = 5;

std::string secret_of(const NamedKey& key) { return {key.secret.begin(), key.secret.end()}; }

Refusal unauthenticated(const std::string& why) { return {Refusal::Code::kUnauthenticated, "authorization: " + why}; }

Answer<Caller> verify(const KeyRing& keys, const std::string& credential) {
  std::error_code error;
  const jwt::jwt_object unverified =
      jwt::decode(credential, params::algorithms({"HS256"}), error, params::verify(false));
  if (error) return unauthenticated("not a JWT");
  const std::string id = unverified.header().create_json_obj().value("kid", "");
  const auto key = std::ranges::find(keys.keys(), id, &NamedKey::id);
  if (key == keys.keys().end() || key->use == KeyUse::kToken) return unauthenticated("the key is not known here");

  const jwt::jwt_object token =
      jwt::decode(credential, params::algorithms({"HS256"}), error, params::verify(true),
                  params::secret(secret_of(*key)), params::aud(kAudience), params::leeway(kLeewaySeconds));
  if (error) return unauthenticated(error.message());
  // The library lets a token choose to be unsigned, or never to expire.
  if (token.header().algo() != jwt::algorithm::HS256) return unauthenticated("the algorithm must be HS256");
  if (!token.has_claim("exp")) return unauthenticated("the exp claim is required");
  return Caller{key->use, id, token.payload().create_json_obj().value("sub", "")};
}

}  // namespace

std::string make_credential(const NamedKey& key, const std::string& subject, Duration lifetime) {
  jwt::jwt_object token{params::algorithm("HS256"), params::secret(secret_of(key)), params::headers({{"kid", key.id}})};
  token.add_claim("sub", subject).add_claim("aud", std::string(kAudience));
  token.add_claim("exp", std::chrono::system_clock::now() + lifetime);
  return token.signature();
}

Answer<Caller> check_credential(const KeyRing& keys, std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  if (authorization.empty()) return unauthenticated("a credential is required");
  if (authorization.size() > kMaxCredentialBytes || lower_case(authorization.substr(0, kScheme.size())) != kScheme) {
    return unauthenticated("it must be \"Bearer \" and a JWT of at most 4 kB");
  }
  try {
    return verify(keys, std::string(trimmed(authorization.substr(kScheme.size()))));
  } catch (const std::exception&) {
    return unauthenticated("not a well-formed JWT");
  }
}

}  // namespace reckon
