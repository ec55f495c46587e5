#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "authority/history/entity_writer.h"
#include "authority/history/rows.h"
#include "reckon/v1/peer.pb.h"
#include "wire/time.h"

namespace reckon {

/// One server's subscription to a zone's journal: how much of the zone it has been sent, and how far it has answered.
///
///                it answers              all has been sent
///   kCalling ---------------> kFilling -------------------> kWhole
///      ^                         |                             |
///      +-------------------------+-----------------------------+  restart(): it has lost its place, or is deaf
class JournalFeed {
 public:
  /// The serials are the zone's own count of its entries.
  struct Source {
    EntityWriter& entities;
    const RowSource& rows;
    uint64_t serial = 0;
  };

  JournalFeed(std::string server, uint32_t run, Time now) : server_(std::move(server)), run_(run), called_(now) {}

  /// Completes `entry`, which holds the zone's changes or none, for this server. False if nothing is to be sent.
  /// `has_room` lets it fill in more of the zone.
  bool write(const Source& source, bool has_room, v1::JournalEntry& entry, Time now);
  /// False if it is to another run.
  bool take_ack(const v1::JournalAck& ack);
  void restart(uint32_t run, Time now);

  [[nodiscard]] const std::string& server() const { return server_; }
  [[nodiscard]] bool is_calling() const { return phase_ == Phase::kCalling; }
  /// It has been sent all that the zone has so far.
  [[nodiscard]] bool is_filled() const { return phase_ == Phase::kWhole; }
  /// It may have the whole zone, from this run or an earlier one.
  [[nodiscard]] bool may_be_whole() const { return may_be_whole_; }
  /// It has said that it has the whole zone, as of that entry or a later one.
  [[nodiscard]] bool has(uint64_t serial) const { return whole_at_ && acked_ >= std::max(*whole_at_, serial); }
  /// For how long it has owed an answer.
  [[nodiscard]] Duration lag(Time now) const;

 private:
  enum class Phase : uint8_t { kCalling, kFilling, kWhole };

  void fill(const Source& source, v1::JournalChanges& changes);

  std::string server_;
  uint32_t run_;
  Phase phase_ = Phase::kCalling;
  bool may_be_whole_ = false;
  Time called_;
  std::optional<Time> last_asked_;
  /// The serial before the first of this run, the first that said that the zone is whole, and the last acknowledged.
  std::optional<uint64_t> before_;
  std::optional<uint64_t> whole_at_;
  uint64_t acked_ = 0;
  /// The entries that asked for an answer, and have had none.
  std::deque<std::pair<uint64_t, Time>> asked_;
  // What is yet to be filled in.
  std::vector<RowKey> rows_;
  EntityIndex next_place_ = 0;
};

/// Adds the row as it is now, or that it is gone. Returns its size.
size_t add_row(const RowSource& source, RowKey key, v1::JournalChanges& changes);

}  // namespace reckon
