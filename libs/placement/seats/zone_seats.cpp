#include "placement/seats/zone_seats.h"

#include "placement/api_values.h"

namespace reckon {

void ZoneSeats::update(Store& store, const google::protobuf::RepeatedField<uint64_t>& players, Time now) {
  write(store, players, false, now);
}

void ZoneSeats::rewrite(Store& store, const google::protobuf::RepeatedField<uint64_t>& players, Time now) {
  const std::unordered_set<uint64_t> present(players.begin(), players.end());
  std::vector<PlayerId> absent;
  std::vector<Ref> refs;
  for (const auto& [key, value] : store.list(tables::seats(zone_), now)) {
    const Answer<uint64_t> player = parse_zone_id("", key);
    if (player && value.empty() && !present.contains(*player))
      refs.push_back(tables::whereabouts(absent.emplace_back(PlayerId{*player})));
  }
  // A seat for which a token is out lapses with that.
  const std::string awaited = tables::whereabouts_value(zone_, false);
  const auto whereabouts = refs.empty() ? std::vector<std::optional<std::string>>() : store.get(refs, now);
  for (size_t i = 0; i < absent.size(); ++i) {
    if (whereabouts[i] != awaited) seated_.insert(absent[i]);
  }
  write(store, players, true, now);
}

void ZoneSeats::write(Store& store, const google::protobuf::RepeatedField<uint64_t>& players, bool all, Time now) {
  const std::string here = tables::whereabouts_value(zone_, true);
  std::unordered_set<PlayerId> present;
  Transaction seats;
  for (const uint64_t number : players) {
    const PlayerId player{number};
    present.insert(player);
    if (!all && seated_.contains(player)) continue;
    seats.put(tables::seat(zone_, player), "", tables::kPlayingLifetime);
    seats.put(tables::whereabouts(player), here, tables::kPlayingLifetime);
  }
  for (const PlayerId player : seated_) {
    if (present.contains(player)) continue;
    seats.erase(tables::seat(zone_, player));
    // By now it may have a seat somewhere else.
    Transaction departure;
    departure.require(tables::whereabouts(player), here);
    departure.erase(tables::whereabouts(player));
    store.commit(departure, now);
  }
  if (!seats.writes.empty()) store.commit(seats, now);
  seated_ = std::move(present);
}

}  // namespace reckon
