#pragma once

#include <memory>
#include <string>
#include <vector>

#include "authority/history/journal_fold.h"
#include "fleet/hosting/hosted_zone.h"
#include "fleet/hosting/zone_factory.h"

namespace reckon {

/// Builds a zone from a folded journal, a little at a time while its owner plays on. What is left for the end is the
/// players, and the entities and posts that have changed meanwhile, so the pause does not depend on the zone's size.
class Heir {
 public:
  /// `rows` is the fold's, or what stands in for it. With an empty `description`, the settings are those of `rows`.
  static Result<Heir> start(ZoneFactory& factory, const v1::Lease& lease, const std::string& description,
                            std::shared_ptr<const JournalFold> fold, const v1::Checkpoint& rows);

  /// Loads some more, and sends it on to the zone's next standby. Returns whether all is done that can be.
  bool work(Time now);
  /// `rest` has the rows and the players as of the fold's last entry, and any other entities or posts that the fold
  /// lacks.
  Result<std::unique_ptr<HostedZone>> finish(v1::Checkpoint rest, Time now) &&;

  [[nodiscard]] HostedZone& hosted() const { return *hosted_; }

 private:
  struct Loaded {
    EntityId id = EntityId::kNone;
    uint32_t version = 0;
  };

  Heir(std::unique_ptr<HostedZone> hosted, std::shared_ptr<const JournalFold> fold, v1::Formats formats)
      : hosted_(std::move(hosted)), fold_(std::move(fold)), formats_(std::move(formats)) {}
  void load(uint32_t place, Time now);
  /// Returns whether it has reached the last.
  bool load_posts();
  void add_changed_posts(v1::Checkpoint& rest) const;
  /// Those that are not as they were loaded. It removes those that have gone.
  void add_changed(v1::Checkpoint& rest);

  std::unique_ptr<HostedZone> hosted_;
  std::shared_ptr<const JournalFold> fold_;
  /// The fold's.
  v1::Formats formats_;
  /// By place in the fold, as far as it has got.
  std::vector<Loaded> loaded_;
  /// The serial of each, in order, and a hash of its row.
  std::vector<std::pair<uint64_t, uint64_t>> loaded_posts_;
  std::optional<Time> loaded_at_;
};

}  // namespace reckon
