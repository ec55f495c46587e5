// Connect tokens, as netcode 1.02 lays them out.
#pragma once

#include <optional>
#include <vector>

#include "transport/address.h"
#include "transport/crypto.h"

namespace reckon {

inline constexpr std::array<uint8_t, 13> kNetcodeVersion = {'N', 'E', 'T', 'C', 'O', 'D', 'E',
                                                            ' ', '1', '.', '0', '2', 0};
/// "RECKON" and a zero. It is the same for every game, so that a client of the wrong game can be told so.
inline constexpr uint64_t kProtocolId = 0x4E4F4B434552;
inline constexpr size_t kConnectTokenBytes = 2048;
inline constexpr size_t kSealedTokenBytes = 1024;
inline constexpr size_t kMaxTokenAddresses = 32;

using UserData = std::array<uint8_t, 256>;
/// Shows that a token is genuine, in a datagram too small to hold it.
using ProbeTag = std::array<uint8_t, kTagBytes>;
using TokenBytes = std::array<uint8_t, kConnectTokenBytes>;

/// What both ends need: it stands in the clear for the client, and sealed for the server.
struct ConnectionTerms {
  int32_t timeout_s = 0;
  std::vector<Address> servers;
  Key client_to_server{};
  Key server_to_client{};

  [[nodiscard]] Duration timeout() const { return timeout_s < 0 ? Duration::max() : std::chrono::seconds(timeout_s); }
};

struct PrivateToken {
  uint64_t client_id = 0;
  ConnectionTerms terms;
  UserData user_data{};
};

/// The part of a token that the client passes on, in its connection request.
struct SealedToken {
  uint64_t protocol_id = 0;
  uint64_t expires_unix_s = 0;
  std::array<uint8_t, 24> nonce{};
  std::array<uint8_t, kSealedTokenBytes> bytes{};
};

struct ConnectToken {
  uint64_t created_unix_s = 0;
  SealedToken sealed;
  ConnectionTerms terms;
  /// It stands where netcode has padding, so it is zeros in a token from any other source.
  ProbeTag probe_tag{};
};

struct TokenOrder {
  uint64_t client_id = 0;
  uint64_t now_unix_s = 0;
  uint64_t lifetime_s = 0;
  int32_t timeout_s = 0;
  std::vector<Address> servers;
  UserData user_data{};
};

TokenBytes mint_token(const TokenOrder& order, const Key& key, const Cipher& cipher, Entropy& entropy);
std::optional<ConnectToken> parse_token(Bytes bytes);
std::optional<PrivateToken> open_token(const SealedToken& sealed, const Key& key, const Cipher& cipher);
/// It needs all of `sealed` but its bytes.
bool is_probe_tag(const ProbeTag& tag, const SealedToken& sealed, const Key& key, const Cipher& cipher);

}  // namespace reckon
