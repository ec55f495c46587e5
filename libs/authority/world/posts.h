#pragma once

#include <algorithm>
#include <array>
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
///            parked
///             ^  |
///             |  v
///   timer --> ready --> run
///             |  ^
///             v  | the addressee has come here, or is gone: then it is ready again, as a returned post
///           outgoing --> taken by another zone, where it has arrived
class Posts final : public RowSource {
 public:
  /// Each has room of its own, so that chat cannot hold up a trade.
  enum class Sort : uint8_t { kPost, kTimer, kMessage };
  static constexpr size_t kMaxCount = 1 << 17;
  static constexpr size_t kMaxBytes = 8 << 20;
  using Serials = std::set<uint64_t>;
  /// By sender and addressee.
  using Parked = std::map<std::pair<uint32_t, uint32_t>, Serials>;

  /// `changes` may be null.
  explicit Posts(ChangedRows* changes) : changes_(changes) {}

  /// For that many more of that size.
  [[nodiscard]] bool has_room(Sort sort, size_t count, size_t bytes) const {
    const Usage& used = usage_[static_cast<size_t>(sort)];
    return used.count + count <= kMaxCount && used.bytes + count * bytes <= kMaxBytes;
  }
  /// Serials follow the clock, so that a zone that has gone back to a checkpoint uses none a second time.
  uint64_t next_serial(Tick now) {
    return last_serial_ = std::max(last_serial_ + 1, static_cast<uint64_t>(now.count) << kTickShift);
  }
  static Tick tick_of(uint64_t serial) { return {static_cast<int64_t>(serial >> kTickShift)}; }

  /// Gives it the next serial, and files it by its stage.
  void add(v1::HeldPost post, Tick now);
  /// The same, with the serial that it has. One that is unsound is dropped.
  void hold(v1::HeldPost post);
  /// Those that are ready or have arrived, timers that are due included, in order. Each must then be taken, or be
  /// given a stage.
  Serials take_due(Tick now);
  v1::HeldPost take(uint64_t serial);
  void set_stage(uint64_t serial, v1::HeldPost::Stage stage);
  /// Its addressee is gone.
  void give_back(uint64_t serial, Tick now);
  /// The entity is gone for good, so its timers will be returned without a search for it.
  void orphan_timers(EntityId entity);
  void settle(const v1::PostOutcome& outcome, Tick now);

  [[nodiscard]] const v1::HeldPost& at(uint64_t serial) const { return held_.at(serial); }
  /// Under the serial that it has, or that it first had.
  [[nodiscard]] bool holds(uint64_t serial) const { return held_.contains(serial) || first_serials_.contains(serial); }
  [[nodiscard]] size_t size() const { return held_.size(); }
  [[nodiscard]] const std::map<PostAddress, Serials>& outgoing() const { return outgoing_; }
  [[nodiscard]] const Parked& parked() const { return parked_; }
  /// It waits for a post in another zone, or comes after one that does.
  [[nodiscard]] bool must_park(const v1::HeldPost& post) const;
  /// A message to that player is waiting, and a later one must not pass it.
  [[nodiscard]] bool has_message_for(EntityId player) const { return messages_for_.contains(player); }
  /// For each addressee, the first serial of the last that is waiting from that entity. Timers do not count.
  [[nodiscard]] std::map<EntityId, uint64_t> waiting_from(EntityId sender) const;
  [[nodiscard]] uint64_t last_serial() const { return last_serial_; }

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  /// Beside any that it has been given ahead of a move.
  void restore(const v1::Checkpoint& saved);

 private:
  static constexpr unsigned kTickShift = 20;
  struct Usage {
    size_t count = 0;
    size_t bytes = 0;
  };

  /// Adds it to every index that is to have it, or takes it out of them.
  void file(const v1::HeldPost& post, bool is_in);
  void unpark(uint64_t serial, Tick now);

  ChangedRows* changes_;
  std::map<uint64_t, v1::HeldPost> held_;
  uint64_t last_serial_ = 0;
  std::array<Usage, 3> usage_{};
  // Their serials, by stage.
  Serials ready_;
  std::set<std::pair<int64_t, uint64_t>> timers_;
  std::map<PostAddress, Serials> outgoing_;
  Parked parked_;
  // And for the questions above.
  std::map<EntityId, Serials> timers_for_;
  std::map<EntityId, Serials> messages_for_;
  std::map<EntityId, Serials> from_;
  Serials first_serials_;
};

}  // namespace reckon
