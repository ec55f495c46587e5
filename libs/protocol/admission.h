#pragma once

#include <string>

#include "protocol/config.h"
#include "transport/token.h"
#include "wire/codec.h"

namespace reckon {

inline constexpr size_t kMaxPlayerNameBytes = 64;

/// A connect token's user data: who may enter which zone. Only the matchmaker and the zone server can read it.
struct Admission {
  ZoneId zone{};
  PlayerId player{};
  std::string name;

  static void code(auto& io, auto& self) {
    io.fixed(self.zone);
    io.fixed(self.player);
    io.text(self.name, kMaxPlayerNameBytes);
  }

  [[nodiscard]] UserData to_user_data() const {
    UserData data{};
    BitWriter bits(data);
    [[maybe_unused]] const bool fits = encode(bits, *this);
    assert(fits);
    return data;
  }

  static std::optional<Admission> from_user_data(const UserData& data) {
    Admission admission;
    BitReader bits(data);
    if (!decode(bits, admission)) return std::nullopt;
    return admission;
  }
};

/// Tokens count in whole seconds, so both of the session's times are rounded up.
inline TokenBytes mint_admission(const Admission& admission, std::vector<Address> servers, const SessionConfig& session,
                                 uint64_t now_unix_s, const Key& key, const Cipher& cipher, Entropy& entropy) {
  const auto whole_seconds = [](Duration time) { return std::chrono::ceil<std::chrono::seconds>(time).count(); };
  return mint_token(
      {entropy.draw<uint64_t>(), now_unix_s, static_cast<uint64_t>(whole_seconds(session.token_lifetime)),
       static_cast<int32_t>(whole_seconds(session.timeout)), std::move(servers), admission.to_user_data()},
      key, cipher, entropy);
}

}  // namespace reckon
