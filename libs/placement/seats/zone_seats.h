#pragma once

#include <unordered_set>

#include "placement/store/tables.h"

namespace reckon {

/// Makes the store's seats in one zone agree with the players that its server reports.
class ZoneSeats {
 public:
  explicit ZoneSeats(uint64_t zone) : zone_(zone) {}

  /// Writes only what has changed since the last call.
  void update(Store& store, const google::protobuf::RepeatedField<uint64_t>& players, Time now);
  /// Trusts nothing that was written before, here or by another.
  void rewrite(Store& store, const google::protobuf::RepeatedField<uint64_t>& players, Time now);

 private:
  void write(Store& store, const google::protobuf::RepeatedField<uint64_t>& players, bool all, Time now);

  uint64_t zone_;
  std::unordered_set<PlayerId> seated_;
};

}  // namespace reckon
