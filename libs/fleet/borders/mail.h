#pragma once

#include <deque>
#include <map>

#include "authority/history/rows.h"
#include "fleet/borders/border_sender.h"

namespace reckon {

class Zone;

/// Carries edits to other zones once each, through a crash at either end.
///
/// Each is numbered, and kept in the journal until its receiver's standby has it. One that cannot be delivered for
/// seconds is dropped, since it would no longer make sense. So is all that a zone kept when it goes back to a
/// checkpoint.
class Mail final : public RowSource {
 public:
  /// Longer than a failover, and shorter than a despawned mirror is kept from coming back.
  static constexpr Duration kKeepFor = 3500ms;

  Mail(Zone& zone, const BorderSender& sender) : zone_(zone), sender_(sender) {}

  /// It is read after that many ticks, which must be the same for all to that cell.
  void send(uint32_t cell, const v1::Edit& edit, int64_t delay = 0);
  /// It has been on its way for too long.
  [[nodiscard]] bool is_stale(const v1::Edit& edit) const;
  /// False if it has been read before, or one before it has not.
  bool accept(uint32_t cell, const v1::PeerMessage& message);
  void take_receipt(uint32_t cell, const v1::MailPlace& read);
  /// After a tick, and after the parcels that an edit may be for.
  void review();
  /// The zone has gone back to a checkpoint, and may have used later numbers.
  void start_afresh();

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  void restore(const v1::Checkpoint& saved);

 private:
  struct Box {
    v1::Mailbox saved;
    std::deque<v1::Letter> kept;
    /// The lease that they were last sent to, and when they are to go again.
    uint64_t sent_to = 0;
    Tick resend_at;
    bool owes_receipt = false;
  };

  Box& box_of(uint32_t cell);
  void transmit(const Box& box, const v1::Letter& letter, bool is_repeat) const;
  void drop_oldest(Box& box);

  Zone& zone_;
  const BorderSender& sender_;
  /// By cell.
  std::map<uint32_t, Box> boxes_;
};

}  // namespace reckon
