#include "transport/handshake.h"

namespace reckon {
namespace {

using PlainChallenge = std::array<uint8_t, kChallengeBytes - 8 - kTagBytes>;
constexpr Duration kChallengeLifetime = 10s;

}  // namespace

// Handshake packets share a key with the connection that follows, so they count in the upper half of the range. A
// token can outlive this process: the random start keeps the next one from using the same nonces under it.
Handshakes::Handshakes(const Cipher& cipher, Entropy& entropy)
    : cipher_(cipher),
      challenge_key_(entropy.draw<Key>()),
      packet_sequence_(uint64_t{1} << 63 | entropy.draw<uint64_t>() >> 2) {}

Handshakes::TokenTag Handshakes::tag_of(const SealedToken& sealed) {
  TokenTag tag{};
  std::ranges::copy(std::span(sealed.bytes).last<kTagBytes>(), tag.begin());
  return tag;
}

std::optional<Rejection> Handshakes::claim(const Address& from, const SealedToken& sealed) {
  if (const auto known = claims_.find(tag_of(sealed)); known != claims_.end()) {
    if (known->second.spent || known->second.address != from) return Rejection::kTokenReused;
    return std::nullopt;
  }
  if (claims_.size() >= kMaxRememberedTokens) return Rejection::kServerFull;
  claims_[tag_of(sealed)] = {from, sealed.expires_unix_s};
  return std::nullopt;
}

std::optional<Rejection> Handshakes::challenge(const Address& from, const SealedToken& sealed, PrivateToken token,
                                               Time now, DatagramSink& sink) {
  if (pending_.size() >= kMaxPending && !pending_.contains(from)) return Rejection::kServerFull;

  PlainChallenge plain{};
  BitWriter bits(plain);
  bits.write_u64(token.client_id);
  bits.write_bytes(token.user_data);
  std::array<uint8_t, kChallengeBytes> body{};
  std::memcpy(body.data(), &challenge_sequence_, 8);
  cipher_.seal(std::span(body).subspan(8), plain, {}, nonce_for(challenge_sequence_++), challenge_key_);

  DatagramBuffer buffer;
  sink.send(from, seal_packet(buffer, PacketType::kChallenge, packet_sequence_++, body, token.terms.server_to_client,
                              cipher_));
  pending_[from] = {std::move(token), tag_of(sealed), now + kChallengeLifetime};
  return std::nullopt;
}

std::variant<PrivateToken, Rejection> Handshakes::answer(const Address& from, const SealedPacket& response) {
  const auto found = pending_.find(from);
  if (found == pending_.end()) return Rejection::kUnknownSender;
  Pending& pending = found->second;

  DatagramBuffer buffer;
  ReplayWindow unused;
  const OpenedPacket opened = open_packet(buffer, response, unused, pending.token.terms.client_to_server, cipher_);
  if (opened.rejection) return *opened.rejection;
  PlainChallenge plain{};
  const uint64_t sequence = BitReader(opened.body).read_u64();
  if (!cipher_.open(plain, opened.body.subspan(8), {}, nonce_for(sequence), challenge_key_) ||
      BitReader(plain).read_u64() != pending.token.client_id) {
    return Rejection::kForged;
  }

  if (const auto claim = claims_.find(pending.tag); claim != claims_.end()) claim->second.spent = true;
  PrivateToken token = std::move(pending.token);
  pending_.erase(found);
  return token;
}

void Handshakes::deny(const Address& to, const Key& server_to_client, DatagramSink& sink) {
  DatagramBuffer buffer;
  sink.send(to, seal_packet(buffer, PacketType::kDenied, packet_sequence_++, {}, server_to_client, cipher_));
}

void Handshakes::forget_expired(Time now, uint64_t unix_s) {
  std::erase_if(pending_, [&](const auto& entry) { return entry.second.expires <= now; });
  std::erase_if(claims_, [&](const auto& entry) { return entry.second.expires_unix_s <= unix_s; });
}

}  // namespace reckon
