#include "authority/history/saved_channel.h"

namespace reckon {
namespace {

void save_keys(const std::vector<ServerKey>& keys, google::protobuf::RepeatedField<uint32_t>& saved) {
  for (const ServerKey key : keys) saved.Add(static_cast<uint32_t>(key));
}

std::vector<ServerKey> load_keys(const google::protobuf::RepeatedField<uint32_t>& saved) {
  std::vector<ServerKey> keys(saved.size());
  std::ranges::transform(saved, keys.begin(), [](uint32_t key) { return ServerKey{key}; });
  return keys;
}

}  // namespace

void save_channel(const Session& session, v1::SavedChannel& saved) {
  const Acks& acks = session.channel.acks();
  const ReliableStream::Position stream = session.channel.stream().position();
  saved.set_epoch(session.channel_id);
  saved.set_last_sent(acks.last_sent());
  saved.set_newest_received(acks.newest_received());
  saved.set_rtt_ns(acks.rtt().smoothed().count());
  saved.set_bytes_acked(stream.acked);
  saved.set_unacked(stream.unacked.data(), stream.unacked.size());
  saved.set_bytes_received(stream.received);
  saved.set_unread(stream.unread.data(), stream.unread.size());
  if (session.phase == Session::Phase::kWelcoming) saved.set_welcome_ends_at(session.welcome_ends_at);
  saved.set_description(session.description);
  saved.set_message_bytes_used(session.message_credit.used());
  save_keys(session.reach.tokens, *saved.mutable_passes());
  save_keys(session.reach.connected, *saved.mutable_connected());
  save_keys(session.reach.wanted, *saved.mutable_wanted());
}

void load_channel(const v1::SavedChannel& saved, Session& session) {
  const auto count = [](int64_t value) { return std::clamp<int64_t>(value, 0, INT64_MAX / 2); };
  RttEstimate rtt;
  rtt.add(std::clamp<Duration>(Duration(saved.rtt_ns()), 0s, 1min));
  session.channel_id = saved.epoch();
  session.channel = Channel(
      Acks::continuing(count(saved.last_sent()), count(saved.newest_received()), rtt),
      {count(saved.bytes_acked()), bytes_of(saved.unacked()), count(saved.bytes_received()), bytes_of(saved.unread())});
  session.phase = saved.has_welcome_ends_at() ? Session::Phase::kWelcoming : Session::Phase::kPlaying;
  session.welcome_ends_at = saved.welcome_ends_at();
  session.description = saved.description();
  session.message_credit.spend(saved.message_bytes_used());
  session.reach = {load_keys(saved.passes()), load_keys(saved.connected()), load_keys(saved.wanted())};
}

}  // namespace reckon
