#pragma once

#include <map>
#include <string>
#include <vector>

#include "wire/bits.h"
#include "wire/time.h"

namespace reckon {

/// Bytes of a stream that have come after a gap.
struct HeldBytes {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Ordered messages from one zone server to another, of any size up to a whole zone. It is built for a data centre: it
/// repeats the bytes that are missing, and gives up all that it holds when the peer has been deaf for seconds.
///
/// Bytes are numbered within a run, which starts with a whole message. Either end may forget the other on its own.
class PeerSender {
 public:
  static constexpr size_t kMaxQueuedBytes = 64 << 20;
  static constexpr uint64_t kWidestWindowBytes = 1 << 20;

  struct Chunk {
    /// Rises each time that it starts again.
    uint32_t run = 0;
    uint64_t offset = 0;
    Bytes bytes;
  };

  /// `run` must be above any that the peer has had from this server.
  PeerSender(uint32_t run, uint64_t window_bytes) : window_bytes_(window_bytes), run_(run) {}

  /// False, with nothing queued, if there is no room.
  bool queue(std::string_view message, Time now);
  /// The next chunk that is due, valid until the next call. Its bytes are empty if there is none.
  Chunk next(size_t max_bytes, Time now);
  /// For an ack that no later one has overtaken. A peer of release 1.0.0 holds nothing.
  void acknowledge(uint32_t run, uint64_t received, std::span<const HeldBytes> held, Time now);

  [[nodiscard]] uint32_t run() const { return run_; }
  [[nodiscard]] size_t backlog() const { return start_ + queued_.size() - acked_; }
  [[nodiscard]] Time resend_at() const { return backlog() > 0 ? resend_at_ : Time::max(); }

 private:
  void note_progress(Time now);
  void drop_acked_messages();
  void start_new_run();
  Chunk take(uint64_t& from, uint64_t end) const;

  uint64_t window_bytes_;
  uint32_t run_;
  /// From `start_` on. Acknowledged messages are dropped now and then.
  std::vector<uint8_t> queued_;
  uint64_t start_ = 0;
  /// Where the first message that is not wholly acknowledged starts.
  uint64_t first_unacked_ = 0;
  uint64_t acked_ = 0;
  uint64_t next_ = 0;
  /// What is between these, and not held, is to be sent again.
  uint64_t repair_ = 0;
  uint64_t repair_end_ = 0;
  std::vector<HeldBytes> held_;
  Time progressed_;
  Time resend_at_;
  Duration patience_{};
};

class PeerReceiver {
 public:
  static constexpr size_t kMaxHeldInAck = 32;

  /// Returns whether to acknowledge it.
  bool accept(const PeerSender::Chunk& chunk, Time now);
  /// The next whole message, valid until the next accept(). Empty if there is none.
  Bytes next_message();
  /// The first few, in order.
  [[nodiscard]] std::vector<HeldBytes> held() const;
  /// Keeps only its place in the stream.
  void free_buffer();

  [[nodiscard]] uint32_t run() const { return run_; }
  [[nodiscard]] uint64_t received() const { return received_; }
  [[nodiscard]] Time progressed() const { return progressed_; }

 private:
  void append(uint64_t offset, Bytes bytes);

  uint32_t run_ = 0;
  uint64_t received_ = 0;
  Time progressed_;
  std::vector<uint8_t> unread_;
  size_t read_ = 0;
  /// By offset: the chunks that have come after a gap.
  std::map<uint64_t, std::vector<uint8_t>> early_;
};

}  // namespace reckon
