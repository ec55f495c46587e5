#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "authority/zone.h"
#include "fleet/borders/border_sender.h"
#include "fleet/borders/ownership.h"
#include "fleet/borders/tracer.h"

namespace reckon {

/// Takes a zone's outgoing posts to the zones that own their addressees.
///
/// It offers an addressee's posts to one cell, and goes on offering just those to just that cell until it answers. The
/// cell takes them only if it owns the addressee, and never passes an offer on. Both ends note what they did in their
/// journals before the other hears of it. So a post is taken once, and none overtakes another.
class Courier final : public RowSource {
 public:
  Courier(Zone& zone, const BorderSender& sender, const Ownership& ownership, Tracer& tracer)
      : zone_(zone), sender_(sender), ownership_(ownership), tracer_(tracer) {}

  /// After a tick, and after its parcels.
  void send_posts();
  void take_answer(uint32_t cell, const v1::Dispatch& answer);
  /// That zone has parked posts that wait for these of this zone's.
  void take_inquiry(uint32_t cell, const v1::SerialList& awaited);
  void take_departures(uint32_t cell, const v1::SerialList& departed);
  /// The store has this zone's checkpoint of that tick.
  void on_checkpointed(Tick tick);

  void list_rows(std::vector<RowKey>& keys) const override;
  void write_row(RowKey key, v1::Checkpoint& saved) const override;
  void restore(const v1::Checkpoint& saved);

 private:
  using Serials = Posts::Serials;
  /// For one address.
  struct Errand {
    /// While it awaits an answer.
    std::optional<v1::Dispatch> offer;
    /// When it is next to send anything, and the lease that it last sent to.
    Tick due;
    uint64_t sent_to = 0;
  };

  void route(PostAddress address, const Serials& serials, Errand& errand);
  void inquire_for_parked();
  /// Gives up the messages to several that have waited too long for that cell. Returns whether there were any.
  bool drop_stale(PostAddress address, const Serials& serials, Errand& errand);
  [[nodiscard]] Tracer::Finding find(PostAddress address);
  /// The last of those that can go together.
  [[nodiscard]] uint64_t end_of_batch(const Serials& serials) const;
  void review(const Serials& serials, Errand& errand);
  void transmit(const Serials& serials, Errand& errand);
  void close(Errand& errand);
  /// It takes effect in settle(), since it changes what is outgoing.
  void decide(PostAddress address, uint64_t through, v1::PostOutcome::Fate fate);
  void settle();
  [[nodiscard]] const Posts& posts() const { return zone_.simulation().state().posts; }
  [[nodiscard]] Tick tick() const { return zone_.simulation().tick(); }

  Zone& zone_;
  const BorderSender& sender_;
  const Ownership& ownership_;
  Tracer& tracer_;
  std::map<PostAddress, Errand> errands_;
  std::vector<v1::Crossing> outcomes_;
  Tick next_inquiry_;
  /// No offer older than the first has been open since the last checkpoint was saved, and none older than the second
  /// is in that checkpoint.
  Tick open_since_;
  Tick settled_before_;
};

}  // namespace reckon
