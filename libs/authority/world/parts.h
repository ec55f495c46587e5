#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "reckon/rules.h"
#include "reckon/v1/checkpoint.pb.h"
#include "wire/bits.h"
#include "wire/hash.h"

namespace reckon {

using PartValue = std::shared_ptr<const std::vector<uint8_t>>;
using SavedParts = google::protobuf::RepeatedPtrField<v1::SavedPart>;

/// One entity's parts. One that has been emptied stays, so that the news of it can travel as any other.
class Parts {
 public:
  /// Of one entity's parts together, and of a zone's. Each part counts kOverheadBytes more than its value.
  static constexpr size_t kMaxEntityBytes = 64 * 1024;
  static constexpr size_t kMaxZoneBytes = 32 << 20;
  static constexpr size_t kOverheadBytes = 32;

  struct Part {
    PartId id{};
    uint64_t version = 0;
    /// Never null. Ledgers share it, so as to send only what differs from it.
    PartValue value;
    uint64_t hash = 0;
    mutable detail::ParsedPart parsed;
  };

  /// Versions follow the clock, so that a zone that has gone back to a checkpoint uses none a second time. They end
  /// in a hash of the value, since a standby that lagged runs some ticks again.
  static Tick tick_of(uint64_t version) { return {static_cast<int64_t>(version >> (kCountBits + kHashBits))}; }
  [[nodiscard]] uint64_t next_version(Tick now, Bytes value) const {
    const uint64_t count = std::max((version_ >> kHashBits) + 1, static_cast<uint64_t>(now.count + 1) << kCountBits);
    return count << kHashBits | hash_of(value) >> (64 - kHashBits);
  }

  /// Null if it was never put.
  [[nodiscard]] const Part* find(PartId id) const;
  [[nodiscard]] std::span<const Part> all() const { return parts_; }
  /// Of the newest, or zero.
  [[nodiscard]] uint64_t version() const { return version_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t size_with(PartId id, size_t bytes) const;

  void put(PartId id, Bytes bytes, uint64_t version);
  /// Those that are newer than `since`.
  void save(uint64_t since, SavedParts& saved) const;
  /// If they are the whole, any others go.
  void load(const SavedParts& saved, bool is_whole);

 private:
  static constexpr unsigned kCountBits = 8;
  static constexpr unsigned kHashBits = 14;

  /// By id.
  std::vector<Part> parts_;
  uint64_t version_ = 0;
  size_t size_ = 0;
};

}  // namespace reckon
