#pragma once

#include <map>
#include <unordered_map>
#include <variant>

#include "transport/packet.h"
#include "wire/time.h"

namespace reckon {

/// The server's side of the challenge: it proves that whoever holds a token can also receive at the address it came
/// from, and it remembers tokens so that each admits one connection.
class Handshakes {
 public:
  /// Only a valid token adds to either table.
  static constexpr size_t kMaxPending = 16384;
  static constexpr size_t kMaxRememberedTokens = 262144;

  Handshakes(const Cipher& cipher, Entropy& entropy);

  /// Binds the token to this address, unless another has it or it has already been used to connect.
  std::optional<Rejection> claim(const Address& from, const SealedToken& sealed);
  std::optional<Rejection> challenge(const Address& from, const SealedToken& sealed, PrivateToken token, Time now,
                                     DatagramSink& sink);
  /// The token behind a correct response. Each challenge can be answered once.
  std::variant<PrivateToken, Rejection> answer(const Address& from, const SealedPacket& response);
  void deny(const Address& to, const Key& server_to_client, DatagramSink& sink);
  void forget_expired(Time now, uint64_t unix_s);

 private:
  using TokenTag = std::array<uint8_t, kTagBytes>;
  struct Claim {
    Address address;
    uint64_t expires_unix_s = 0;
    bool spent = false;
  };
  struct Pending {
    PrivateToken token;
    TokenTag tag{};
    Time expires;
  };

  static TokenTag tag_of(const SealedToken& sealed);

  const Cipher& cipher_;
  Key challenge_key_;
  uint64_t challenge_sequence_ = 0;
  uint64_t packet_sequence_;
  std::map<TokenTag, Claim> claims_;
  std::unordered_map<Address, Pending, AddressHash> pending_;
};

}  // namespace reckon
