#include "fleet/borders/courier.h"

namespace reckon {
namespace {

constexpr Duration kOfferAgainAfter = 333ms;
constexpr Duration kInquireEvery = 66ms;
/// Those to several. A cell that is away for longer has lost its players.
constexpr Duration kKeepMessagesFor = 30s;
constexpr size_t kBatchBytes = 256 << 10;
constexpr size_t kBytesBesideAPost = 32;

}  // namespace

void Courier::send_posts() {
  for (const auto& [address, serials] : posts().outgoing()) {
    Errand& errand = errands_[address];
    if (drop_stale(address, serials, errand)) continue;
    errand.offer ? review(serials, errand) : route(address, serials, errand);
  }
  inquire_for_parked();
  settle();
  std::erase_if(errands_, [&](const auto& errand) { return !posts().outgoing().contains(errand.first); });
  tracer_.end_tick();
}

void Courier::route(PostAddress address, const Serials& serials, Errand& errand) {
  const Tracer::Finding finding = find(address);
  if (finding.cell == cell_of(zone_.id())) {
    decide(address, end_of_batch(serials), v1::PostOutcome::FATE_HERE);
  } else if (finding.is_gone || (finding.cell && sender_.is_of_first_release(*finding.cell))) {
    decide(address, *serials.rbegin(), v1::PostOutcome::FATE_GONE);
  } else if (finding.cell && tick() >= errand.due && sender_.server_of(*finding.cell) != nullptr) {
    v1::Dispatch& offer = errand.offer.emplace();
    offer.set_address(static_cast<uint64_t>(address));
    offer.set_cell(*finding.cell);
    offer.set_attempt(tick().count);
    offer.set_through(end_of_batch(serials));
    zone_.changed_rows().note({Table::kDispatches, offer.address()});
    transmit(serials, errand);
  }
}

Tracer::Finding Courier::find(PostAddress address) {
  const auto number = static_cast<uint64_t>(address);
  if (number >= kFirstCellAddress) {
    const uint64_t cell = number - kFirstCellAddress;
    return cell < zone_.model().config().world.cell_count() ? Tracer::Finding{false, cell} : Tracer::Finding{true};
  }
  const auto id = static_cast<EntityId>(number);
  const Entities& entities = zone_.simulation().entities();
  const uint32_t here = cell_of(zone_.id());
  if (const EntityRecord* record = entities.find(id))
    return {false, entities.owned(record->index) ? here : ownership_.mirror(*record).home};
  const auto is_it = [&](KindId kind) { return singleton(kind) == id; };
  if (std::ranges::any_of(zone_.model().singletons(), is_it) && here != 0) return {false, 0};
  const Tracer::Finding finding = tracer_.find(id);
  if (finding.cell != here) return finding;
  tracer_.forget(id);
  return {};
}

uint64_t Courier::end_of_batch(const Serials& serials) const {
  uint64_t last = 0;
  size_t bytes = 0;
  for (const uint64_t serial : serials) {
    const v1::HeldPost& post = posts().at(serial);
    if (bytes > kBatchBytes) break;
    bytes += post.value().size() + kBytesBesideAPost;
    last = serial;
  }
  return last;
}

// The sender of each has crossed a border, and the post that it sent before is perhaps still in the zone that it left.
void Courier::inquire_for_parked() {
  if (posts().parked().empty() || tick() < next_inquiry_) return;
  next_inquiry_ = tick() + zone_.model().rate().ticks(kInquireEvery);
  std::map<uint32_t, v1::PeerMessage> inquiries;
  for (const auto& [pair, serials] : posts().parked()) {
    const v1::HeldPost& first = posts().at(*serials.begin());
    const uint32_t cell = first.after().cell();
    if (!first.has_after() || cell == cell_of(zone_.id()) || cell >= zone_.model().config().world.cell_count() ||
        sender_.is_of_first_release(cell)) {
      decide({}, first.serial(), v1::PostOutcome::FATE_FREED);
    } else {
      inquiries[cell].mutable_awaited_posts()->add_serials(first.after().serial());
    }
  }
  for (auto& [cell, message] : inquiries) sender_.send(cell, {}, std::move(message));
}

void Courier::take_inquiry(uint32_t cell, const v1::SerialList& awaited) {
  v1::PeerMessage message;
  for (const uint64_t serial : awaited.serials()) {
    if (!posts().holds(serial)) message.mutable_departed_posts()->add_serials(serial);
  }
  if (message.has_departed_posts() && !sender_.journal().is_waiting_long()) sender_.send(cell, {}, std::move(message));
}

void Courier::take_departures(uint32_t cell, const v1::SerialList& departed) {
  const Serials gone(departed.serials().begin(), departed.serials().end());
  for (const auto& [pair, serials] : posts().parked()) {
    const v1::HeldPost& first = posts().at(*serials.begin());
    if (first.after().cell() == cell && gone.contains(first.after().serial()))
      decide({}, first.serial(), v1::PostOutcome::FATE_FREED);
  }
  settle();
}

bool Courier::drop_stale(PostAddress address, const Serials& serials, Errand& errand) {
  if (static_cast<uint64_t>(address) < kFirstCellAddress) return false;
  const Tick too_old = tick() - zone_.model().rate().ticks(kKeepMessagesFor);
  const auto fresh = std::ranges::find_if(serials, [&](uint64_t serial) { return Posts::tick_of(serial) >= too_old; });
  if (fresh == serials.begin()) return false;
  if (errand.offer) close(errand);
  decide(address, *std::prev(fresh), v1::PostOutcome::FATE_GONE);
  return true;
}

void Courier::review(const Serials& serials, Errand& errand) {
  const v1::Dispatch& offer = *errand.offer;
  const uint64_t reset_at = sender_.host().directory.reset_unix_ms(sender_.zone_of(offer.cell()));
  // One of these may be what made that zone's rules fail. And a server of release 1.0.0 has forgotten what was taken.
  const bool was_reset = unix_ms(zone_.model().rate().time_of(Tick{offer.attempt()})) < reset_at;
  if (was_reset || sender_.is_of_first_release(offer.cell())) {
    decide(PostAddress{offer.address()}, offer.through(),
           was_reset ? v1::PostOutcome::FATE_GONE : v1::PostOutcome::FATE_UNSPECIFIED);
    close(errand);
  } else if ((tick() >= errand.due || errand.sent_to != sender_.epoch_of(offer.cell())) &&
             !sender_.journal().is_waiting_long()) {
    transmit(serials, errand);
  }
}

void Courier::transmit(const Serials& serials, Errand& errand) {
  errand.due = tick() + zone_.model().rate().ticks(kOfferAgainAfter);
  errand.sent_to = sender_.epoch_of(errand.offer->cell());
  v1::PeerMessage message;
  v1::Delivery& delivery = *message.mutable_delivery();
  *delivery.mutable_dispatch() = *errand.offer;
  delivery.set_settled_before(settled_before_.count);
  std::for_each(serials.begin(), serials.upper_bound(errand.offer->through()),
                [&](uint64_t serial) { *delivery.add_posts() = posts().at(serial); });
  sender_.send(errand.offer->cell(), tick(), std::move(message));
}

void Courier::take_answer(uint32_t cell, const v1::Dispatch& answer) {
  const PostAddress address{answer.address()};
  const auto found = errands_.find(address);
  if (found == errands_.end() || !found->second.offer) return;
  Errand& errand = found->second;
  if (errand.offer->cell() != cell || errand.offer->attempt() != answer.attempt()) return;
  const bool is_refused = answer.through() < errand.offer->through();
  if (is_refused) tracer_.forget(static_cast<EntityId>(address));
  // Its mirror needs a moment to follow it.
  errand.due = is_refused ? tick() + 2 : Tick{};
  close(errand);
  decide(address, answer.through(), v1::PostOutcome::FATE_UNSPECIFIED);
  settle();
}

void Courier::close(Errand& errand) {
  zone_.changed_rows().note({Table::kDispatches, errand.offer->address()});
  errand.offer.reset();
}

void Courier::decide(PostAddress address, uint64_t through, v1::PostOutcome::Fate fate) {
  v1::PostOutcome& outcome = *outcomes_.emplace_back().mutable_outcome();
  outcome.set_address(static_cast<uint64_t>(address));
  outcome.set_through(through);
  outcome.set_fate(fate);
}

void Courier::settle() {
  for (const v1::Crossing& outcome : outcomes_) zone_.cross(outcome);
  outcomes_.clear();
}

void Courier::on_checkpointed(Tick tick) {
  settled_before_ = std::min(std::exchange(open_since_, this->tick()), tick);
  for (const auto& [address, errand] : errands_) {
    if (errand.offer) open_since_ = std::min(open_since_, Tick{errand.offer->attempt()});
  }
}

void Courier::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [address, errand] : errands_) {
    if (errand.offer) keys.push_back({Table::kDispatches, errand.offer->address()});
  }
}

void Courier::write_row(RowKey key, v1::Checkpoint& saved) const {
  const auto found = key.table == Table::kDispatches ? errands_.find(PostAddress{key.id}) : errands_.end();
  if (found != errands_.end() && found->second.offer) *saved.add_dispatches() = *found->second.offer;
}

void Courier::restore(const v1::Checkpoint& saved) {
  for (const v1::Dispatch& offer : saved.dispatches()) {
    if (offer.cell() < zone_.model().config().world.cell_count() && is_sound(Tick{offer.attempt()}))
      errands_[PostAddress{offer.address()}].offer = offer;
  }
}

}  // namespace reckon
