#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "authority/history/recorder.h"
#include "os/files.h"

namespace reckon {

/// Writes zones' recordings into a folder, on a thread of its own, so that a slow disk never holds up the tick. A
/// recording that outgrows the queue or the size limit stops there, and reads as cut short.
class RecordingWriter {
 public:
  static constexpr size_t kMaxQueuedBytes = 64 << 20;
  static constexpr uint64_t kMaxFileBytes = uint64_t{4} << 30;

  /// Makes the folder if need be. Or a UsageError.
  explicit RecordingWriter(std::string folder);
  /// Finishes writing what is queued. Every sink must be gone by then.
  ~RecordingWriter();

  std::unique_ptr<RecordingSink> open(ZoneId zone, uint64_t epoch);
  /// How many recordings have stopped early.
  [[nodiscard]] uint64_t stopped() const { return stopped_; }

 private:
  class Sink;
  struct Target {
    std::string path;
    File file;
    std::atomic<bool> failed = false;
  };
  struct Chunk {
    std::shared_ptr<Target> target;
    std::vector<uint8_t> bytes;
  };

  bool enqueue(const std::shared_ptr<Target>& target, Bytes bytes);
  void write_until_stopped();

  std::string folder_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Chunk> queue_;
  size_t queued_bytes_ = 0;
  bool stopping_ = false;
  std::atomic<uint64_t> stopped_ = 0;
  std::thread thread_;
};

}  // namespace reckon
