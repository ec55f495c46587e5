// Reliable, ordered messages: a stream of length-prefixed bytes, cut to fit whatever room a packet has.
//
//   has ack (1) [ bytes received (16) ] | has chunk (1) [ offset (16) | length (number) | bytes ]
#pragma once

#include <optional>
#include <vector>

#include "transport/channel/message_queue.h"
#include "wire/bits.h"
#include "wire/time.h"

namespace reckon {

class ReliableStream {
 public:
  static constexpr size_t kMaxMessageBytes = 17 * 1024;
  /// The most that has a place in the stream and no ack, that waits for a place, and that has come and is unread.
  static constexpr size_t kMaxUnackedBytes = 128 * 1024;
  static constexpr size_t kMaxWaitingBytes = (1024 + 32) * 1024;
  static constexpr size_t kMaxUnreadBytes = 64 * 1024;

  struct Section {
    std::optional<int64_t> acked;
    int64_t offset = 0;
    Bytes chunk;
  };

  /// Where a stream stands, for another to carry on from.
  struct Position {
    int64_t acked = 0;
    Bytes unacked;
    int64_t received = 0;
    Bytes unread;
    Bytes waiting;
    /// How many bytes have waited before those.
    int64_t waited = 0;
  };

  ReliableStream();
  explicit ReliableStream(const Position& position);
  /// Valid until the stream changes.
  [[nodiscard]] Position position() const {
    return {acked_, outbox_, received_, Bytes(inbox_).subspan(inbox_read_), waiting_.bytes(), waiting_.popped()};
  }

  /// False, with nothing queued, if the message is empty or too long or the queue is full.
  [[nodiscard]] bool send(Bytes message);
  /// The same, but it takes its place in the stream only when it is about to leave, so send() can overtake it.
  [[nodiscard]] bool send_in_turn(Bytes message);
  /// The next whole message, valid until the next call of accept(). Empty if there is none.
  Bytes next_message();

  /// Returns whether it wrote a chunk that starts at the first unacknowledged byte.
  bool write(BitWriter& bits, size_t max_chunk_bytes, Time now, Duration resend_after);
  [[nodiscard]] Section read(BitReader& bits) const;
  void accept(const Section& section, Time now);
  /// Takes the chunk of a packet that at most Acks::kMostLatePackets overtook.
  void accept_late(const Section& section);
  /// A chunk is missing, and a peer of release 1.0.0 drops all that come after it.
  void go_back() { next_to_send_ = acked_; }

  /// There are bytes that have not been sent, or that have waited too long for their ack.
  [[nodiscard]] bool has_news(Time now, Duration resend_after) const;
  /// How many bytes could go now, for the first time since it last went back.
  [[nodiscard]] size_t sendable() const;
  /// The peer sent more than rides along for free, and is waiting to hear that it arrived.
  [[nodiscard]] bool owes_prompt_ack() const { return owes_prompt_ack_; }
  [[nodiscard]] bool owes_ack() const { return owes_ack_; }
  [[nodiscard]] bool all_acked() const { return outbox_.empty(); }
  [[nodiscard]] int64_t bytes_acked() const { return acked_; }
  [[nodiscard]] int64_t bytes_received() const { return received_; }
  /// All that is unacknowledged or waiting.
  [[nodiscard]] size_t backlog() const { return outbox_.size() + waiting_.size(); }
  /// Not counting what is waiting.
  [[nodiscard]] int64_t bytes_queued_ever() const { return acked_ + std::ssize(outbox_); }
  /// The peer announced a message that no sender of ours would.
  [[nodiscard]] bool broken() const { return broken_; }

 private:
  /// A chunk that came after a gap.
  struct Early {
    int64_t offset = 0;
    uint32_t at = 0;
    uint32_t size = 0;
  };

  void take_chunk(int64_t offset, Bytes chunk);
  void append(int64_t offset, Bytes chunk);
  [[nodiscard]] bool is_running_low() const;
  void take_from_waiting();

  /// Everything from `acked_` on. It is empty only if `waiting_` is.
  std::vector<uint8_t> outbox_;
  int64_t acked_ = 0;
  int64_t next_to_send_ = 0;
  int64_t highest_sent_ = 0;
  Time waiting_since_;

  std::vector<uint8_t> inbox_;
  size_t inbox_read_ = 0;
  int64_t received_ = 0;
  bool owes_ack_ = false;
  bool owes_prompt_ack_ = false;
  bool broken_ = false;
  /// Since the last ack.
  uint8_t time_outs_ = 0;
  MessageQueue waiting_;
  /// By offset. Their bytes are in `early_bytes_`.
  std::vector<Early> early_;
  std::vector<uint8_t> early_bytes_;
};

}  // namespace reckon
