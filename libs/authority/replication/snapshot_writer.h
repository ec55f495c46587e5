#pragma once

#include "authority/replication/record_writer.h"
#include "authority/sessions/session.h"

namespace reckon {

/// Writes the one payload that a session is sent in a tick.
class SnapshotWriter {
 public:
  SnapshotWriter(const Publisher& publisher, const Interest& interest, ZoneStats& stats);

  /// Valid until the next call. Empty if nothing is to be sent.
  Bytes write(Session& session, Time now, uint32_t far_interval);

 private:
  [[nodiscard]] size_t reliable_room(const Session& session) const;
  void write_own(BitWriter& bits, Session& session, Time now) const;

  const Publisher& publisher_;
  const Simulation& simulation_;
  ZoneStats& stats_;
  size_t own_state_bytes_;
  RecordWriter records_;
  std::array<uint8_t, kMaxPayloadBytes> buffer_{};
};

}  // namespace reckon
