#include "transport/token.h"

#include "wire/codec.h"

namespace reckon {
namespace {

void code_address(auto& io, auto& address) {
  io.fixed(address.family);
  io.require(address.family == Address::Family::kIpv4 || address.family == Address::Family::kIpv6);
  if (address.family == Address::Family::kIpv4) {
    for (size_t i = 0; i < 4; ++i) io.fixed(address.host[i]);
  } else {
    // Each 16-bit group is little-endian.
    for (size_t i = 0; i < 16; ++i) io.fixed(address.host[i ^ 1]);
  }
  io.fixed(address.port);
}

template <class Io>
void code_terms(Io& io, auto& terms) {
  io.fixed(terms.timeout_s);
  auto count = static_cast<uint32_t>(terms.servers.size());
  io.fixed(count);
  io.require(count >= 1 && count <= kMaxTokenAddresses);
  if (!io.ok()) return;
  if constexpr (Io::kReading) terms.servers.resize(count);
  for (auto& address : terms.servers) code_address(io, address);
  io.block(terms.client_to_server);
  io.block(terms.server_to_client);
}

void code_private(auto& io, auto& token) {
  io.fixed(token.client_id);
  code_terms(io, token.terms);
  io.block(token.user_data);
}

void code_public(auto& io, auto& token) {
  auto version = kNetcodeVersion;
  io.block(version);
  io.require(version == kNetcodeVersion);
  io.fixed(token.sealed.protocol_id);
  io.fixed(token.created_unix_s);
  io.fixed(token.sealed.expires_unix_s);
  io.require(token.created_unix_s <= token.sealed.expires_unix_s);
  io.block(token.sealed.nonce);
  io.block(token.sealed.bytes);
  code_terms(io, token.terms);
  io.block(token.probe_tag);
}

auto associated_data(const SealedToken& sealed) {
  std::array<uint8_t, kNetcodeVersion.size() + 16> data{};
  BitWriter bits(data);
  bits.write_bytes(kNetcodeVersion);
  bits.write_u64(sealed.protocol_id);
  bits.write_u64(sealed.expires_unix_s);
  return data;
}

/// The probe tag seals nothing, under the token's key and a nonce of its own.
auto probe_nonce(const SealedToken& sealed) {
  auto nonce = sealed.nonce;
  nonce[0] ^= 1;
  return nonce;
}

using PlainToken = std::array<uint8_t, kSealedTokenBytes - kTagBytes>;

}  // namespace

TokenBytes mint_token(const TokenOrder& order, const Key& key, const Cipher& cipher, Entropy& entropy) {
  const PrivateToken secret{
      order.client_id, {order.timeout_s, order.servers, entropy.draw<Key>(), entropy.draw<Key>()}, order.user_data};
  PlainToken plain{};
  BitWriter plain_bits(plain);
  Encoder plain_io(plain_bits);
  code_private(plain_io, secret);

  ConnectToken token{order.now_unix_s, {kProtocolId, order.now_unix_s + order.lifetime_s}, secret.terms};
  entropy.fill(token.sealed.nonce);
  cipher.seal(token.sealed.bytes, plain, associated_data(token.sealed), token.sealed.nonce, key);
  cipher.seal(token.probe_tag, Bytes(plain).first(0), associated_data(token.sealed), probe_nonce(token.sealed), key);

  TokenBytes bytes{};
  BitWriter bits(bytes);
  Encoder io(bits);
  code_public(io, token);
  assert(plain_io.ok() && io.ok());
  return bytes;
}

std::optional<ConnectToken> parse_token(Bytes bytes) {
  ConnectToken token;
  BitReader bits(bytes);
  Decoder io(bits);
  code_public(io, token);
  if (!io.ok() || bytes.size() != kConnectTokenBytes) return std::nullopt;
  return token;
}

std::optional<PrivateToken> open_token(const SealedToken& sealed, const Key& key, const Cipher& cipher) {
  PlainToken plain{};
  if (!cipher.open(plain, sealed.bytes, associated_data(sealed), sealed.nonce, key)) return std::nullopt;
  PrivateToken token;
  BitReader bits(plain);
  Decoder io(bits);
  code_private(io, token);
  if (!io.ok()) return std::nullopt;
  return token;
}

bool is_probe_tag(const ProbeTag& tag, const SealedToken& sealed, const Key& key, const Cipher& cipher) {
  std::array<uint8_t, 1> none{};
  return cipher.open(MutableBytes(none).first(0), tag, associated_data(sealed), probe_nonce(sealed), key);
}

}  // namespace reckon
