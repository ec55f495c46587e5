#include "transport/path_probe.h"

#include <algorithm>
#include <array>

#include "wire/codec.h"

namespace reckon {
namespace {

constexpr uint8_t kAnswerPrefix = 8;
constexpr size_t kSmallProbeBytes = 1 + 8 + 24 + kTagBytes;
constexpr size_t kAnswerBytes = 2 + kTagBytes;

void code_probe(auto& io, auto& sealed, auto& tag) {
  io.fixed(sealed.expires_unix_s);
  io.block(sealed.nonce);
  io.block(tag);
}

}  // namespace

Bytes PathProbe::write(DatagramBuffer& out, const ConnectToken& token) {
  if (token.probe_tag == ProbeTag{}) return {};
  out.fill(0);
  BitWriter bits(out);
  Encoder io(bits);
  io.fixed(kProbePrefix);
  code_probe(io, token.sealed, token.probe_tag);
  return Bytes(out).first(sent_++ % 2 == 0 ? kSmallProbeBytes : kRequestBytes);
}

void PathProbe::read_answer(Bytes datagram, const ConnectToken& token) {
  if (datagram.size() != kAnswerBytes || datagram[0] != kAnswerPrefix) return;
  if (!std::ranges::equal(datagram.last(kTagBytes), token.probe_tag)) return;
  large_answered_ = large_answered_ || datagram[1] != 0;
  if (datagram[1] == 0 && small_answers_ < (sent_ + 1) / 2) ++small_answers_;
}

std::optional<Rejection> answer_probe(const Address& from, Bytes datagram, std::span<const Key> token_keys,
                                      uint64_t unix_s, const Cipher& cipher, DatagramSink& sink) {
  if (datagram.size() != kSmallProbeBytes && datagram.size() != kRequestBytes) return Rejection::kMalformed;
  SealedToken sealed{kProtocolId};
  ProbeTag tag{};
  BitReader bits(datagram.subspan(1));
  Decoder io(bits);
  code_probe(io, sealed, tag);
  if (sealed.expires_unix_s <= unix_s) return Rejection::kTokenExpired;
  if (std::ranges::none_of(token_keys, [&](const Key& key) { return is_probe_tag(tag, sealed, key, cipher); }))
    return Rejection::kTokenInvalid;
  std::array<uint8_t, kAnswerBytes> answer{kAnswerPrefix, datagram.size() == kRequestBytes};
  std::ranges::copy(tag, answer.begin() + 2);
  sink.send(from, answer);
  return std::nullopt;
}

}  // namespace reckon
