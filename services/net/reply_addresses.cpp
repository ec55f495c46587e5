#include "net/reply_addresses.h"

#include <utility>

#include "net/net_address.h"

namespace reckon {

void ReplyAddresses::note(const Address& from, const Host& asked, Time now) {
  if (now >= next_sweep_) forget_silent(now);
  const Address sender = as_ipv6(from);
  const auto found = answered_.find(sender);
  if (found == answered_.end()) {
    slot_of(sender) = {sender, asked, now};
    return;
  }
  Answered& known = found->second;
  if (asked == known.usual) {
    known.current = asked;
    known.heard = now;
  } else if (known.replies < kSettledReplies || now - known.heard > kForgetAfter / 2) {
    known = {asked, asked, now};
  } else if (now - known.heard > kHold) {
    known.current = asked;
  }
}

std::optional<ReplyAddresses::Host> ReplyAddresses::source_for(const Address& to) {
  const Address sender = as_ipv6(to);
  if (const auto found = answered_.find(sender); found != answered_.end()) {
    found->second.replies = std::min(found->second.replies + 1, kSettledReplies);
    return found->second.current;
  }
  Recent& recent = slot_of(sender);
  if (recent.from != sender) return std::nullopt;
  if (answered_.size() == kMaxAnswered) return recent.asked;
  answered_[sender] = {recent.asked, recent.asked, recent.heard, 1};
  return std::exchange(recent, {}).asked;
}

ReplyAddresses::Recent& ReplyAddresses::slot_of(const Address& sender) {
  Hash hash;
  hash.add(seed_);
  hash.add(AddressHash{}(sender));
  return recent_[hash.value() % kRecentSlots];
}

void ReplyAddresses::forget_silent(Time now) {
  next_sweep_ = now + kForgetAfter / 4;
  std::erase_if(answered_, [&](const auto& entry) { return now - entry.second.heard > kForgetAfter; });
}

}  // namespace reckon
