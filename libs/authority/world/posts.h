#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "authority/history/rows.h"
#include "reckon/ids.h"
#include "reckon/v1/checkpoint.pb.h"

namespace reckon {

/// An entity's id, or for a message to several, 2^32 plus a cell.
enum class PostAddress : uint64_t {};
inline constexpr uint64_t kFirstCellAddress = uint64_t{1} << 32;

PostAddress address_of(const v1::HeldPost& post);

/// The posts that a zone has, and the messages that it has for other zones' players. Each is in one zone at a time,
/// and in its journal.
///
///   timer --> ready --> run
///               |  ^
///               v  | the addressee has come here, or is gone: then it is ready again, as a returned post
///             outgoing --> taken by another zone, where it has arrived
class Posts final : public RowSource {
 public:
  /// Timers may take half of each.
  static constexpr size_t kMaxCount = 1 << 18;
  static constexpr size_t kMaxBytes = 16 << 20;
  using Outgoing = std::map<PostAddress, std::set<uint64_t>>;

  /// `changes` may be null.
  explicit Posts(ChangedRows* changes) : changes_(changes) {}

  /// For that many more of that size.
  [[nodiscard]] bool has_room(size_t count, size_t bytes) const {
    return held_.size() + count <= kMaxCount && bytes_ + count * bytes <= kMaxBytes;
  }
  [[nodiscard]] bool has_room_for_timer(size_t bytes) const {
    return has_room(1, bytes) && timers_.size() < kMaxCount / 2 && timer_bytes_ + bytes <= kMaxBytes / 2;
  }
  /// Serials follow the clock, so that a zone that has gone back to a checkpoint uses none a second time.
  uint64_t next_serial(Tick now) {
    return last_serial_ = std::max(last_serial_ + 1, static_cast<uint64_t>(now.count) << kTickShift);
  }
  static Tick tick_of(uint64_t serial) { return {static_cast<int64_t>(serial >> kTickShift)}; }

  /// Gives it the next serial, and files it by its stage.
  void add(v1::HeldPost post, Tick now);
  /// Those that are ready or have arrived, timers that are due included, in order. Each must then be taken, or be
  /// given a stage.
  std::set<uint64_t> take_due(Tick now);
  v1::HeldPost take(uint64_t serial);
  void set_stage(uint64_t serial, v1::HeldPost::Stage stage);
  /// Its addressee is gone.
  void give_back(uint64_t serial, Tick now);
  void settle(const v1::PostOutcome& outcome, Tick now);

  [[nodiscard]] const v1::HeldPost& at(uint64_t serial) const { return held_.at(serial); }
  [[nodiscard]] bool holds(uint64_t serial) const { return held_.contains(serial); }
  [[nodiscard]] size_t size() const { return held_.size(); }
  [[nodiscard]] const Outgoing& outgoing() const { return outgoing_; }
  /// A message to that player is waiting, and a later one must not pass it.
  [[nodiscard]] bool has_message_for(EntityId player) const { return messages_for_.contains(player); }
  /// For each addressee, the last that is waiting from that entity. Timers do not count.
  [[nodiscard]] std::map<EntityId, uint64_t> waiting_from(EntityId sender) const;
  [[nodiscard]] uint64_t last_serial() const { return last_serial_; }

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  /// In place of all that it has.
  void restore(const v1::Checkpoint& saved);

 private:
  static constexpr unsigned kTickShift = 20;

  void hold(v1::HeldPost post);
  void file(const v1::HeldPost& post);
  void unfile(const v1::HeldPost& post);

  ChangedRows* changes_;
  std::map<uint64_t, v1::HeldPost> held_;
  size_t bytes_ = 0;
  size_t timer_bytes_ = 0;
  uint64_t last_serial_ = 0;
  // Their serials, by stage.
  std::set<uint64_t> ready_;
  std::set<std::pair<int64_t, uint64_t>> timers_;
  Outgoing outgoing_;
  std::multiset<EntityId> messages_for_;
};

}  // namespace reckon
