#include "authority/history/saved_channel.h"

namespace reckon {
namespace {

/// A 1.0.0 server ends a session that has 64 KiB unacknowledged, and sends it a little of its own at once.
constexpr size_t kUnackedForOldServers = 62 * 1024;

std::string messages_lost_mark() {
  std::vector<uint8_t> mark;
  MessageQueue::frame(std::array{static_cast<uint8_t>(ReliableType::kMessagesLost)}, mark);
  return {mark.begin(), mark.end()};
}

// Such a server sends what it can hold, and then the mark, which tells the client that the rest is lost.
void save_outbox(const ReliableStream::Position& stream, v1::SavedChannel& saved) {
  std::string& unacked = *saved.mutable_unacked();
  unacked.assign(stream.unacked.begin(), stream.unacked.end());
  Bytes waiting = stream.waiting;
  while (!waiting.empty() && unacked.size() + MessageQueue::first_size(waiting) <= kUnackedForOldServers) {
    const Bytes message = waiting.first(MessageQueue::first_size(waiting));
    unacked.append(message.begin(), message.end());
    waiting = waiting.subspan(message.size());
  }
  if (waiting.empty()) return;
  unacked += messages_lost_mark();
  saved.set_waiting(waiting.data(), waiting.size());
}

Bytes unacked_of(const v1::SavedChannel& saved) {
  const Bytes unacked = bytes_of(saved.unacked());
  const std::string mark = messages_lost_mark();
  const bool is_marked = !saved.waiting().empty() && saved.unacked().ends_with(mark);
  return unacked.first(unacked.size() - (is_marked ? mark.size() : 0));
}

void save_keys(const std::vector<ServerKey>& keys, google::protobuf::RepeatedField<uint32_t>& saved) {
  for (const ServerKey key : keys) saved.Add(static_cast<uint32_t>(key));
}

std::vector<ServerKey> load_keys(const google::protobuf::RepeatedField<uint32_t>& saved) {
  std::vector<ServerKey> keys(saved.size());
  std::ranges::transform(saved, keys.begin(), [](uint32_t key) { return ServerKey{key}; });
  return keys;
}

}  // namespace

void save_stream(const ReliableStream::Position& stream, v1::SavedChannel& saved) {
  saved.set_bytes_acked(stream.acked);
  save_outbox(stream, saved);
  saved.set_bytes_received(stream.received);
  saved.set_unread(stream.unread.data(), stream.unread.size());
}

void save_channel(const Session& session, v1::SavedChannel& saved) {
  const Acks& acks = session.channel.acks();
  saved.set_epoch(session.channel_id);
  saved.set_last_sent(acks.last_sent());
  saved.set_newest_received(acks.newest_received());
  saved.set_rtt_ns(acks.rtt().smoothed().count());
  saved.set_followed_term(session.followed_term);
  saved.set_client_recovers(session.client_recovers);
  if (session.recovery) {
    saved.mutable_earlier()->set_id(session.recovery->origins.back().channel_id);
    saved.mutable_earlier()->set_stream_end(session.recovery->origins.back().stream_end);
  }
  if (session.phase == Session::Phase::kWelcoming) saved.set_welcome_ends_at(session.welcome_ends_at);
  if (session.leaving) saved.set_leaves_after(session.leaves_after);
  if (session.leaving || !session.connection) saved.set_ends_unix_ms(unix_ms(session.deadline));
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
  session.channel = Channel(Acks::continuing(count(saved.last_sent()), count(saved.newest_received()), rtt),
                            {count(saved.bytes_acked()), unacked_of(saved), count(saved.bytes_received()),
                             bytes_of(saved.unread()), bytes_of(saved.waiting())});
  session.phase = saved.has_welcome_ends_at() ? Session::Phase::kWelcoming : Session::Phase::kPlaying;
  session.welcome_ends_at = saved.welcome_ends_at();
  session.leaving = saved.has_leaves_after();
  session.leaves_after = saved.leaves_after();
  if (saved.ends_unix_ms() != 0)
    session.deadline = from_unix_ms(std::min(saved.ends_unix_ms(), unix_ms(session.deadline)));
  session.description = saved.description();
  session.followed_term = saved.followed_term();
  session.client_recovers = saved.client_recovers();
  session.message_credit.spend(saved.message_bytes_used());
  session.reach = {load_keys(saved.passes()), load_keys(saved.connected()), load_keys(saved.wanted())};
}

}  // namespace reckon
