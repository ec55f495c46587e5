// Tells a client whose requests go unanswered whether their size is the cause. Sizes are in bytes.
//
//   probe    7 | expiry (8) | the token's nonce (24) | its probe tag (16) | zeros, to make a large one a request's size
//   answer   8 | the probe was large (1) | probe tag (16)
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "transport/packet.h"

namespace reckon {

/// The client's end.
class PathProbe {
 public:
  /// Small and large by turns. Empty if the token has no probe tag.
  Bytes write(DatagramBuffer& out, const ConnectToken& token);
  /// Passes over any other datagram.
  void read_answer(Bytes datagram, const ConnectToken& token);
  /// Small ones have been answered this often, and no large one.
  [[nodiscard]] bool only_small_pass(int answers) const { return small_answers_ >= answers && !large_answered_; }

 private:
  int sent_ = 0;
  int small_answers_ = 0;
  bool large_answered_ = false;
};

inline constexpr uint8_t kProbePrefix = 7;

/// The server's end. Only the holder of a token is answered, and with less than it sent.
std::optional<Rejection> answer_probe(const Address& from, Bytes datagram, std::span<const Key> token_keys,
                                      uint64_t unix_s, const Cipher& cipher, DatagramSink& sink);

}  // namespace reckon
