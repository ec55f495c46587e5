#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "authority/zone.h"
#include "fleet/borders/border_sender.h"

namespace reckon {

/// Answers other zones' couriers. It remembers how far it has taken each one's posts for each addressee, so that it
/// takes none twice, even from a zone that has gone back to a checkpoint.
class Deliveries final : public RowSource {
 public:
  Deliveries(Zone& zone, const BorderSender& sender) : zone_(zone), sender_(sender) {}

  void take(uint32_t cell, v1::Delivery& delivery);

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  void restore(const v1::Checkpoint& saved);

 private:
  [[nodiscard]] bool is_ours(uint64_t address) const;
  void forget_old();

  Zone& zone_;
  const BorderSender& sender_;
  std::map<RowKey, v1::Dispatch> last_;
  /// By cell, as it last said.
  std::map<uint32_t, Tick> settled_before_;
  Tick next_forgetting_;
};

}  // namespace reckon
