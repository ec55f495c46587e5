#include "fleet/borders/mail.h"

#include "authority/zone.h"

namespace reckon {
namespace {

constexpr Duration kRepeatLettersAfter = 333ms;
constexpr int64_t kTicksPerReceipt = 4;
constexpr size_t kMaxLetters = 16384;

RowKey row_of(const v1::Letter& letter) {
  return {Table::kLetters, letter.cell(), static_cast<uint32_t>(letter.number())};
}

}  // namespace

Mail::Box& Mail::box_of(uint32_t cell) {
  zone_.changed_rows().note({Table::kMailboxes, cell});
  Box& box = boxes_[cell];
  box.saved.set_cell(cell);
  return box;
}

void Mail::send(uint32_t cell, const v1::Edit& edit, int64_t delay) {
  const Tick tick = zone_.simulation().tick();
  Box& box = box_of(cell);
  v1::MailPlace& written = *box.saved.mutable_written();
  if (written.series() == 0) written.set_series(unix_ms(zone_.model().rate().time_of(tick)));
  written.set_number(written.number() + 1);
  if (box.kept.size() == kMaxLetters) drop_oldest(box);
  if (box.kept.empty()) {
    box.sent_to = sender_.epoch_of(cell);
    box.resend_at = tick + zone_.model().rate().ticks(kRepeatLettersAfter);
  }
  v1::Letter& letter = box.kept.emplace_back();
  letter.set_cell(cell);
  letter.set_number(written.number());
  letter.set_tick(tick.count + delay);
  *letter.mutable_edit() = edit;
  if (edit.made() == 0) letter.mutable_edit()->set_made(tick.count);
  zone_.changed_rows().note(row_of(letter));
  transmit(box, letter, false);
}

void Mail::transmit(const Box& box, const v1::Letter& letter, bool is_repeat) const {
  v1::PeerMessage message;
  *(is_repeat ? message.mutable_repeated_edit() : message.mutable_edit()) = letter.edit();
  message.mutable_place()->set_series(box.saved.written().series());
  message.mutable_place()->set_number(letter.number());
  message.set_oldest_kept(box.kept.front().number());
  sender_.send(letter.cell(), Tick{letter.tick()}, std::move(message));
}

void Mail::drop_oldest(Box& box) {
  zone_.changed_rows().note(row_of(box.kept.front()));
  box.kept.pop_front();
}

bool Mail::is_stale(const v1::Edit& edit) const {
  return edit.made() != 0 && zone_.simulation().tick() - sound_tick(edit.made()) > zone_.model().rate().ticks(kKeepFor);
}

bool Mail::accept(uint32_t cell, const v1::PeerMessage& message) {
  // A server of release 1.0.0 sends each once.
  if (!message.has_place()) return true;
  Box& box = box_of(cell);
  v1::MailPlace& read = *box.saved.mutable_read();
  if (message.place().series() != read.series()) read.Clear();
  read.set_series(message.place().series());
  if (message.oldest_kept() > read.number()) read.set_number(message.oldest_kept() - 1);
  box.owes_receipt = true;
  if (message.place().number() != read.number() + 1) return false;
  read.set_number(message.place().number());
  return true;
}

void Mail::take_receipt(uint32_t cell, const v1::MailPlace& read) {
  const auto found = boxes_.find(cell);
  if (found == boxes_.end() || found->second.saved.written().series() != read.series()) return;
  Box& box = found->second;
  while (!box.kept.empty() && box.kept.front().number() <= read.number()) {
    drop_oldest(box);
    box.resend_at = zone_.simulation().tick() + zone_.model().rate().ticks(kRepeatLettersAfter);
  }
}

void Mail::review() {
  const Tick tick = zone_.simulation().tick();
  const TickRate& rate = zone_.model().rate();
  for (auto& [cell, box] : boxes_) {
    if (tick.count % kTicksPerReceipt == 0 && std::exchange(box.owes_receipt, false)) {
      v1::PeerMessage message;
      *message.mutable_read_through() = box.saved.read();
      sender_.send(cell, {}, std::move(message));
    }
    if (box.kept.empty()) continue;
    // A server of release 1.0.0 does not remember what it has read, so nor would the next after it.
    const bool may_repeat = !sender_.is_of_first_release(cell);
    while (!box.kept.empty() && (!may_repeat || is_stale(box.kept.front().edit()))) drop_oldest(box);
    const uint64_t epoch = sender_.epoch_of(cell);
    if (std::exchange(box.sent_to, epoch) == epoch && tick < box.resend_at) continue;
    box.resend_at = tick + rate.ticks(kRepeatLettersAfter);
    for (const v1::Letter& letter : box.kept) transmit(box, letter, true);
  }
}

void Mail::start_afresh() {
  for (auto& [cell, box] : boxes_) {
    while (!box.kept.empty()) drop_oldest(box);
    box_of(cell).saved.clear_written();
  }
}

void Mail::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [cell, box] : boxes_) keys.push_back({Table::kMailboxes, cell});
  for (const auto& [cell, box] : boxes_) std::ranges::transform(box.kept, std::back_inserter(keys), row_of);
}

void Mail::write_row(RowKey key, v1::Checkpoint& saved) const {
  if (key.table != Table::kMailboxes && key.table != Table::kLetters) return;
  const auto found = boxes_.find(key.id);
  if (found == boxes_.end()) return;
  const Box& box = found->second;
  if (key.table == Table::kMailboxes) {
    *saved.add_mailboxes() = box.saved;
  } else if (const uint32_t index = box.kept.empty() ? 0 : key.part - row_of(box.kept.front()).part;
             index < box.kept.size()) {
    *saved.add_letters() = box.kept[index];
  }
}

void Mail::restore(const v1::Checkpoint& saved) {
  for (const v1::Mailbox& mailbox : saved.mailboxes()) {
    if (mailbox.cell() < zone_.model().config().world.cell_count()) boxes_[mailbox.cell()].saved = mailbox;
  }
  std::vector letters(saved.letters().begin(), saved.letters().end());
  std::ranges::sort(letters, {}, &v1::Letter::number);
  for (const v1::Letter& letter : letters) {
    const auto box = boxes_.find(letter.cell());
    if (box != boxes_.end() && is_sound(Tick{letter.tick()}) && box->second.kept.size() < kMaxLetters)
      box->second.kept.push_back(letter);
  }
}

}  // namespace reckon
