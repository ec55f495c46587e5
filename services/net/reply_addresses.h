#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "transport/address.h"

namespace reckon {

/// For a socket bound to a wildcard: which of this machine's addresses each sender asked, and so must hear from.
///
/// Anyone can send, but only those who show a token or a key are answered. So a sender is first noted in a table that
/// junk may overwrite, and its first reply moves it to one that junk cannot enter.
class ReplyAddresses {
 public:
  /// As IPv6, with IPv4 mapped into it.
  using Host = std::array<uint8_t, 16>;

  static constexpr size_t kMaxAnswered = 65'536;
  /// A sender that has had this many replies in a row from one address is past its handshake, which may try several.
  static constexpr int kSettledReplies = 16;
  /// A settled sender is answered from elsewhere only once its usual address has not heard it for this long, so a
  /// forged datagram cannot cut it off. It is over two keep-alives.
  static constexpr Duration kHold = 3s;
  static constexpr Duration kForgetAfter = 1min;

  /// `seed` keeps senders from choosing whom they overwrite.
  explicit ReplyAddresses(uint64_t seed) : seed_(seed) {}

  void note(const Address& from, const Host& asked, Time now);
  /// Nothing if `to` has not been heard lately, and the system is to choose.
  std::optional<Host> source_for(const Address& to);

  [[nodiscard]] size_t answered() const { return answered_.size(); }

 private:
  static constexpr size_t kRecentSlots = 4096;

  struct Recent {
    Address from;
    Host asked{};
    Time heard;
  };
  struct Answered {
    Host usual{};
    Host current{};
    /// At `usual`.
    Time heard;
    int replies = 0;
  };

  Recent& slot_of(const Address& sender);
  void forget_silent(Time now);

  uint64_t seed_;
  std::vector<Recent> recent_ = std::vector<Recent>(kRecentSlots);
  std::unordered_map<Address, Answered, AddressHash> answered_;
  Time next_sweep_;
};

}  // namespace reckon
