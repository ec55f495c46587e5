// Reliable, ordered messages: a stream of length-prefixed bytes, cut to fit whatever room a packet has.
//
//   has ack (1) [ bytes received (16) ] | has chunk (1) [ offset (16) | length (number) | bytes ]
#pragma once

#include <optional>
#include <vector>

#include "wire/bits.h"
#include "wire/time.h"

namespace reckon {

class ReliableStream {
 public:
  static constexpr size_t kMaxMessageBytes = 17 * 1024;
  /// The most that waits in either direction.
  static constexpr size_t kMaxQueuedBytes = 64 * 1024;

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
  };

  ReliableStream();
  explicit ReliableStream(const Position& position);
  /// Valid until the stream changes.
  [[nodiscard]] Position position() const { return {acked_, outbox_, received_, Bytes(inbox_).subspan(inbox_read_)}; }

  /// False, with nothing queued, if the message is empty or too long or the queue is full.
  [[nodiscard]] bool send(Bytes message);
  /// The next whole message, valid until the next call of accept(). Empty if there is none.
  Bytes next_message();

  void write(BitWriter& bits, size_t max_chunk_bytes, Time now, Duration resend_after);
  [[nodiscard]] Section read(BitReader& bits) const;
  void accept(const Section& section, Time now);

  /// There are bytes that have not been sent, or that have waited too long for their ack.
  [[nodiscard]] bool has_news(Time now, Duration resend_after) const;
  /// The peer sent more than rides along for free, and is waiting to hear that it arrived.
  [[nodiscard]] bool owes_prompt_ack() const { return owes_prompt_ack_; }
  [[nodiscard]] bool owes_ack() const { return owes_ack_; }
  [[nodiscard]] bool all_acked() const { return outbox_.empty(); }
  [[nodiscard]] int64_t bytes_acked() const { return acked_; }
  [[nodiscard]] int64_t bytes_queued_ever() const { return acked_ + std::ssize(outbox_); }
  /// The peer announced a message that no sender of ours would.
  [[nodiscard]] bool broken() const { return broken_; }

 private:
  /// Everything from `acked_` on.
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
};

}  // namespace reckon
