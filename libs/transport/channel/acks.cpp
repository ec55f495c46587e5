#include "transport/channel/acks.h"

#include "wire/sequence.h"

namespace reckon {
namespace {

constexpr Duration kHoldUnit = 50us;
constexpr int64_t kHeldTooLong = UINT16_MAX;

}  // namespace

Acks Acks::continuing(int64_t last_sent, int64_t newest_received, const RttEstimate& rtt) {
  Acks acks;
  acks.last_sent_ = acks.resolved_through_ = last_sent;
  acks.newest_received_ = acks.counted_after_ = newest_received;
  acks.earlier_acks_.fill(newest_received);
  acks.rtt_ = rtt;
  return acks;
}

void Acks::write(BitWriter& bits, Time now) {
  ++last_sent_;
  sent_at_[last_sent_ % kWindow] = now;
  bits.write(low_bits(last_sent_, 16), 16);

  int64_t& oldest_ack = earlier_acks_[last_sent_ % kRedundancy];
  const int64_t unreported = std::min(newest_received_ - oldest_ack, kWindow);
  oldest_ack = newest_received_;
  bits.write_flag(unreported > 0);
  if (unreported == 0) return;

  bits.write(low_bits(newest_received_, 16), 16);
  bits.write(std::clamp<int64_t>((now - newest_received_at_) / kHoldUnit, 0, kHeldTooLong), 16);
  const auto span = static_cast<uint32_t>(unreported - 1);
  bits.write_number(span);
  bool all = true;
  for (size_t age = 1; age <= span; ++age) all = all && received_[age];
  bits.write_flag(all);
  for (size_t age = 1; !all && age <= span; ++age) bits.write_flag(received_[age]);
}

Acks::Header Acks::read(BitReader& bits) const {
  Header header{.sequence = widen(bits.read(16), newest_received_)};
  if (!bits.read_flag()) return header;
  header.ack = widen(bits.read(16), last_sent_);
  if (const auto held = static_cast<int64_t>(bits.read(16)); held != kHeldTooLong) header.held = held * kHoldUnit;
  header.span = bits.read_number();
  if (header.span >= kWindow || *header.ack > last_sent_) bits.fail();
  if (!bits.ok()) return header;
  const bool all = bits.read_flag();
  header.arrived.set(0);
  for (size_t age = 1; age <= header.span; ++age) header.arrived[age] = all || bits.read_flag();
  return header;
}

std::optional<Duration> Acks::accept(const Header& header, Time now) {
  assert(!is_stale(header));
  lost_inbound_ += header.sequence - newest_received_ - 1;
  received_ <<= header.sequence - newest_received_;
  received_.set(0);
  newest_received_ = header.sequence;
  newest_received_at_ = now;

  if (!header.ack || *header.ack <= resolved_through_) return std::nullopt;
  resolve(header);
  if (!header.held || last_sent_ - *header.ack >= kWindow) return std::nullopt;
  const Duration sample = std::max(now - sent_at_[*header.ack % kWindow] - *header.held, Duration::zero());
  rtt_.add(sample);
  return sample;
}

void Acks::resolve(const Header& header) {
  const int64_t first = std::max(resolved_through_ + 1, *header.ack - kWindow + 1);
  lost_outbound_ += first - resolved_through_ - 1;
  for (int64_t sequence = first; sequence <= *header.ack; ++sequence) {
    const bool arrived = header.arrived[*header.ack - sequence];
    delivered_[sequence % kWindow] = arrived;
    if (arrived) continue;
    ++lost_outbound_;
    newest_lost_ = sequence;
  }
  resolved_through_ = *header.ack;
}

Fate Acks::fate(int64_t sequence) const {
  if (sequence > resolved_through_) return Fate::kInFlight;
  const bool remembered = sequence > 0 && resolved_through_ - sequence < kWindow;
  return remembered && delivered_[sequence % kWindow] ? Fate::kDelivered : Fate::kLost;
}

}  // namespace reckon
