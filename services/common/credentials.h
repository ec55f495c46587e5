// A caller proves that it holds a key with a short-lived JWT, so the key itself never crosses the network.
#pragma once

#include "common/keys.h"
#include "placement/refusal.h"
#include "wire/time.h"

namespace reckon {

struct Caller {
  /// Of the key that signed.
  KeyUse use{};
  std::string key_id;
  /// Whom the holder of the key says that it is acting as.
  std::string subject;
};

/// HS256 over the key's 32 bytes, with the key's id as `kid`, and the claims `sub`, `aud` ("reckon") and `exp`.
std::string make_credential(const NamedKey& key, const std::string& subject, Duration lifetime);

/// `authorization` is the header's value: "Bearer ", then the credential.
Answer<Caller> check_credential(const KeyRing& keys, std::string_view authorization);

}  // namespace reckon
